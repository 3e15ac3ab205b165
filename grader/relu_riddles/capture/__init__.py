"""Turn a torch module into a Circuit, by following a forward pass operation by operation."""
