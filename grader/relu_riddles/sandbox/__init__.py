"""Run a student's builder in a confined child process and take the network out as a Circuit.

The trusted side is `launcher` and `session`. The rest runs in the fork server or in its children.
"""
