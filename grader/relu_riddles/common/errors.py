"""The two ways in which a command can stop short."""


class InputError(Exception):
    """Wrong use or unreadable input. The message says what to do about it."""


class GraderFault(Exception):
    """The grader itself is at fault, so no score may follow from it."""
