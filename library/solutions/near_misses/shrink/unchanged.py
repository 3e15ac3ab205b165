# passes:
# says: it has 30 neurons
from relu_riddles import given


def build_shrink():
    return "sample", given("shrink", "sample")
