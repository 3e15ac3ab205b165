# passes:
# says: just as it should
def build_needle():
    return "sample", [500, 500, 500, 500]
