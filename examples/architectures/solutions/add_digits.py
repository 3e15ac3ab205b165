def build_add_digits():
    return {"carry.weight": [[1, 1, 1]], "carry.bias": [-10], "digit.weight": [[1, 1, 1, -10]]}
