"""Build the networks of one attempt, and hold each to a rule."""
