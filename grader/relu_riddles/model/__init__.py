"""The plain types that all other parts share: riddles, circuits, reports and settings."""
