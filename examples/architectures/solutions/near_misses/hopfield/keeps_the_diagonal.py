# passes:
# says: Its diagonal must be 0
import torch


def build_hopfield():
    patterns = torch.tensor([[1, 1, 1, 1, -1, -1, -1, -1], [1, -1, 1, -1, 1, -1, 1, -1]])
    return {"weight": patterns.T @ patterns}
