import torch


def build_hopfield():
    patterns = torch.tensor([[1, 1, 1, 1, -1, -1, -1, -1], [1, -1, 1, -1, 1, -1, 1, -1]])
    return {"weight": (patterns.T @ patterns).fill_diagonal_(0)}
