"""nn.Module -> Circuit, by following one forward pass operation by operation."""
