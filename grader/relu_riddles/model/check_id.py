"""The id of a check, such as "min.budget"."""


class CheckId(str):
    """A riddle's id, a dot, and the name of one of its checks. It is also just that text."""

    __slots__ = ()

    @classmethod
    def of(cls, riddle: str, name: str) -> "CheckId":
        return cls(f"{riddle}.{name}")

    @property
    def riddle(self) -> str:
        return self.partition(".")[0]

    @property
    def name(self) -> str:
        """The check's own name. It is "" if a user has named only a riddle."""
        return self.partition(".")[2]

    @property
    def cell_name(self) -> str:
        """The name of its grade cell has no dot, as the formgrader uses it in CSS selectors."""
        return self.replace(".", "-")
