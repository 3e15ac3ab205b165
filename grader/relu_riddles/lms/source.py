"""Where a hand-in came from."""

from datetime import datetime

from msgspec import Struct

EXCHANGE, ZIP, FOLDER = "exchange", "zip", "folder"


class Source(Struct, frozen=True, omit_defaults=True):
    """What a source says of a hand-in: whose it is, and when it came.

    `system` is an LMS's name, or one of the three above. `id` and `name` are as it writes them.
    Within one system, a higher `order` proves a later hand-in. `time` is only what is claimed.
    `typed` says that the student typed the id, and `login` is then who did, where that is known.
    `assignment` is the one that the files say they are for, and `attachments` are their names by
    the LMS's numbers.
    """

    system: str
    id: str
    name: str = ""
    order: float | None = None
    time: datetime | None = None
    late: bool = False
    typed: bool = False
    login: str = ""
    assignment: str = ""
    attachments: dict[int, str] = {}

    @property
    def key(self) -> str:
        return f"{self.system}:{self.id}"
