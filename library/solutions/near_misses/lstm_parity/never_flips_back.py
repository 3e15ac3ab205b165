# passes:
# says: stays there
"""The output gate never shuts."""


def build_lstm_parity() -> dict:
    return {
        "cell.weight_ih": [[12], [0], [0], [0]],
        "cell.weight_hh": [[16], [0], [0], [-16]],
        "cell.bias_ih": [-6, -12, 12, 18],
    }
