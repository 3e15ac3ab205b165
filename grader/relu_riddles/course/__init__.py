"""Assignments in an nbgrader course. No other package imports nbgrader."""
