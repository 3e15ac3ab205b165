# passes:
# says: expected 0 but got 10
def build_add_digits():
    return {"carry.weight": [[1, 1, 0]], "carry.bias": [-10], "digit.weight": [[1, 1, 1, -10]]}
