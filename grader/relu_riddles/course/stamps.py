"""Read nbgrader's timestamps. Its own reader takes a zone such as JST for UTC."""

import warnings
from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz


def read_stamp(text: str, zone: str) -> datetime | None:
    """The time in UTC, or None if it is unclear. `zone` is the course's, which is tried first."""
    try:
        with warnings.catch_warnings(action="ignore"):
            naive = parser.parse(text, ignoretz=True)
        time = parser.parse(text, tzinfos=lambda name, offset: _zone(name, offset, naive, zone))
        return in_utc(time) if time.tzinfo else time
    except (ValueError, OverflowError):
        return None


def written(time: datetime) -> str:
    return f"{time.isoformat(' ', 'microseconds')} UTC"


def in_utc(time: datetime) -> datetime:
    """A time as nbgrader stores it."""
    return time.astimezone(UTC).replace(tzinfo=None)


def _zone(name: str | None, offset: int | None, time: datetime, own: str) -> int | None:
    """The seconds by which the zone of this abbreviation is ahead of UTC."""
    if offset is not None or not name:
        return offset
    for place in (own, None):
        local = (time.replace(tzinfo=zone, fold=fold) for zone in _zones(place) for fold in (0, 1))
        offsets = {t.utcoffset() for t in local if t.tzname() == name}
        if len(offsets) == 1 and (found := offsets.pop()) is not None:
            return int(found.total_seconds())
    raise ValueError(f"{name} names no zone, or several")


@cache
def _zones(place: str | None) -> list[tzinfo]:
    """That of one place, or else all."""
    return [tz.gettz(place) or UTC] if place else list(map(ZoneInfo, available_timezones()))
