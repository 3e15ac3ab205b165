from datetime import UTC

import pytest

from relu_riddles.cli.due import parse_due
from relu_riddles.common.errors import InputError
from support import run


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2027-01-31 23:59:00 +0800", "2027-01-31 15:59"),
        ("2027-01-31T23:59-05:30", "2027-02-01 05:29"),
        ("2027-01-31 9:00 UTC+8", "2027-01-31 01:00"),
        ("2027-07-01 12:00 Europe/Paris", "2027-07-01 10:00"),
        ("2027-01-31T23:59:00Z", "2027-01-31 23:59"),
    ],
)
def test_a_due_date_is_the_right_instant(text, utc):
    assert f"{parse_due(text).astimezone(UTC):%Y-%m-%d %H:%M}" == utc


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-31",
        "01/02/2027 12:00",
        "2027-02-30 12:00",
        "2027-01-31 23:59 CST",
        "2027-01-31 23:59 Mars/Olympus",
        "2027-03-28 02:30 Europe/Paris",
        "2027-10-31 02:30 Europe/Paris",
    ],
)
def test_an_unclear_due_date_is_refused(text):
    with pytest.raises(InputError, match="refused"):
        parse_due(text)


@pytest.mark.slow
def test_a_time_with_no_zone_is_local_and_echoed_with_its_zone(course):
    command = ("course", "extend", course, "sample", "--until", "2027-02-01 23:59")
    said = run("riddles", *command, env={"TZ": "JST-9"}, fresh=True)
    assert "23:59:00 JST (+0900), which is 2027-02-01 14:59:00 UTC" in said.stdout
