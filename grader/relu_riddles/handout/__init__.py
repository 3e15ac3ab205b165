"""What students are given, made from the riddles' definitions."""
