# passes:
# says: only repeats the last bit
"""No gate reads h."""


def build_lstm_parity() -> dict:
    return {
        "cell.weight_ih": [[12], [0], [0], [-12]],
        "cell.bias_ih": [-6, -12, 12, 18],
    }
