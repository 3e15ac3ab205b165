"""Grade submissions: run the checks on each attempt, and make a Report."""
