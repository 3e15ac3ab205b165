"""Run a student's builder in a confined child process, and receive its network as a Circuit.

Code in `host` is trusted and code in `child` is not. They talk through `protocol`.
"""
