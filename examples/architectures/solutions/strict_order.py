def build_strict_order():
    """Each hidden neuron fires for a pair that does not rise. The output says that none has."""
    return {
        "hidden.weight": [[1, -1, 0, 0], [0, 1, -1, 0], [0, 0, 1, -1]],
        "out.weight": [[-1, -1, -1]],
    }
