"""Run the pytest checks on submissions, and make a Report of each."""
