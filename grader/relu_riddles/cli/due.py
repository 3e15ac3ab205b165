"""Read a due date. nbgrader's own parser misreads offsets and takes an unknown zone for UTC."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from relu_riddles.common.errors import InputError

_FORM = re.compile(r"(\d{4}-\d\d-\d\d)[ T]+(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)\s*(.*)")
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-])(\d\d?):?(\d\d)?", re.IGNORECASE)
_EXAMPLES = '"2027-01-31 23:59" for local time, or with +08:00, UTC or Europe/Paris after it'


def parse_due(text: str, flag: str = "--due") -> datetime:
    """The instant, in the zone that it was given in. With no zone, that is the local one."""
    try:
        if not (parts := _FORM.fullmatch(text.strip())):
            raise ValueError("it needs a date and a time of day")
        day, time, name = parts.groups()
        naive = datetime.fromisoformat(f"{day} {'0' * (time[1] == ':')}{time}")
        zone = _zone(name)
        first, second = (naive.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        if first.timestamp() != second.timestamp():
            raise ValueError("the clocks change then, so that time is skipped or comes twice")
        return first.astimezone(zone)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{flag} {text!r} is refused: {error}. Write {_EXAMPLES}.") from error


def _zone(name: str) -> tzinfo | None:
    if not name:
        return None
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        return datetime.strptime(f"{offset[1]}{offset[2]:0>2}{offset[3] or '00'}", "%z").tzinfo
    if "/" not in name:
        raise ValueError(f"{name} is not an offset or a place, and abbreviations are ambiguous")
    try:
        return ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise ValueError(f"there is no time zone {name}") from None
