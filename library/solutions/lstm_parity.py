"""Each call forgets c, and works the parity out again: at least one (i), times not both (o).

The candidate is always 1, so h is near 0.76 for odd, and near 0 for even.
"""


def build_lstm_parity() -> dict[str, object]:
    return {
        "cell.weight_ih": [[12], [0], [0], [-12]],
        "cell.weight_hh": [[16], [0], [0], [-16]],
        "cell.bias_ih": [-6, -12, 12, 18],
    }
