"""The assignment in an nbgrader course. No other package imports nbgrader."""

ASSIGNMENT = "riddles"
