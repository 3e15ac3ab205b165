"""Read networks back as formulas, and let gradient descent try the riddles."""
