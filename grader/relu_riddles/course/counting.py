"""Which work counts. It follows from the hand-ins, the roster and the instructor's choices."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol

from relu_riddles.course.records import Choice, Received
from relu_riddles.lms.matching import Named, Roster


class Owner(NamedTuple):
    """A group, or else a student who works alone."""

    student: str = ""
    group: str = ""


class Owned(NamedTuple):
    """A hand-in whose owner is known. It is the store's `place`-th, counted from 0.

    With an `objection`, it counts only if the instructor chooses it.
    """

    id: str
    place: int
    received: Received
    named: Named
    owner_is_proved: bool
    objection: str

    @property
    def work(self) -> str:
        return self.received.work


@dataclass(frozen=True)
class Standing:
    """An owner's hand-ins, the `contenders` that may be the latest, and the one that `counts`.

    None counts while the contenders are not graded, or if the instructor must choose. After a
    choice, `since_choice` are the hand-ins with other work that have arrived since.
    """

    group: str
    members: list[str]
    hand_ins: list[Owned]
    contenders: list[Owned]
    counts: Owned | None
    chosen: bool = False
    since_choice: Sequence[Owned] = ()

    @property
    def works(self) -> list[str]:
        """Those of the contenders."""
        return [hand_in.work for hand_in in self.contenders]

    @property
    def shown(self) -> Owned:
        """The one to put into `submitted/`."""
        return self.counts or max(self.contenders, key=_preference)

    @property
    def may_be_anothers(self) -> bool:
        """Whether the work that counts has won against other work with nothing but a typed id."""
        return len(self.contenders) > 1 and not self.shown.owner_is_proved

    def time_of(self, hand_in: Owned) -> datetime | None:
        return first_stamp(self.hand_ins, hand_in)


class Scorer(Protocol):
    def worth(self, members: list[str], work: str, time: datetime | None) -> float | None:
        """The score that these students would have with this work, or None if it is not graded."""

    def cut_off(self, members: list[str]) -> datetime | None:
        """A time after which a hand-in does not replace an earlier one, if there is one."""


def what_counts(
    hand_ins: Mapping[str, Received],
    assignment: str,
    roster: Roster,
    graded_for: Mapping[str, str],
    choices: Sequence[Choice],
    scorer: Scorer,
) -> list[Standing]:
    """The standing of each student or group that has a hand-in.

    `graded_for` has the group for which a hand-in was graded. It stays with that group, even if
    the member who handed it in does not.
    """
    by_owner: dict[Owner, list[Owned]] = defaultdict(list)
    owners = {}
    students = {*roster.people, *(h.source.id for h in hand_ins.values() if not h.source.typed)}
    for place, (key, received) in enumerate(hand_ins.items()):
        named = Named(received.student) if received.student else roster.named_by(received.source)
        groups = (
            named.group,
            graded_for.get(received.edit_of or key),
            roster.group_of.get(named.student),
        )
        group = next((group for group in groups if group and group in roster.groups), "")
        owner = owners[key] = Owner(group=group) if group else Owner(named.student)
        members = roster.groups[group] if group else [named.student]
        is_proved = not received.source.typed or received.source.login in members
        objection = _objection(received, assignment, is_proved, students)
        by_owner[owner].append(Owned(key, place, received, named, is_proved, objection))
    last_choice = {owners[choice.hand_in]: choice for choice in choices}
    standings = (
        _standing(
            owner,
            roster.groups.get(owner.group, [owner.student]),
            own,
            last_choice.get(owner),
            scorer,
        )
        for owner, own in by_owner.items()
    )
    return [standing for standing in standings if standing]


def each_owner(by_student: Mapping[str, Standing]) -> list[Standing]:
    return list({standing.hand_ins[0].id: standing for standing in by_student.values()}.values())


def _objection(received: Received, assignment: str, is_proved: bool, students: set[str]) -> str:
    source = received.source
    if source.assignment not in ("", assignment):
        return f"One says that it is for the assignment {source.assignment[:80]!r}."
    if not is_proved and source.login in students:
        return f"One was handed in by {source.login}, who typed the id {source.id}."
    return ""


def _standing(
    owner: Owner, members: list[str], own: list[Owned], choice: Choice | None, scorer: Scorer
) -> Standing | None:
    if choice:
        first = next(hand_in for hand_in in own if hand_in.id == choice.hand_in)
        chosen = _edited(first, own, choice.known)
        seen = {hand_in.work for hand_in in own if hand_in.place < choice.known}
        since = [h for h in own if h.work not in seen and not h.received.edit_of]
        return Standing(owner.group, members, own, [chosen], chosen, True, since)
    latest = (_edited(hand_in, own) for hand_in in _latest(own, scorer.cut_off(members)))
    ranked = sorted(latest, key=_preference)
    if not (contenders := list({hand_in.work: hand_in for hand_in in ranked}.values())):
        return None
    best: Owned | None = contenders[0]
    if len(contenders) > 1:
        worths = {h.work: scorer.worth(members, h.work, first_stamp(own, h)) for h in contenders}
        best = _lowering_nothing(ranked, worths)
    counts = best if best and not best.objection else None
    return Standing(owner.group, members, own, contenders, counts)


def _latest(own: list[Owned], cut_off: datetime | None) -> list[Owned]:
    """The hand-ins after which none is proved to have come."""
    sent = [h for h in own if not (h.received.edit_of or h.received.replaced)]
    stamps = [h.received.stamp for h in sent if h.received.stamp and h.owner_is_proved]
    if cut_off and stamps and min(stamps) <= cut_off:
        sent = [h for h in sent if not h.received.stamp or h.received.stamp <= cut_off]
    last: dict[str, float] = {}
    for source in (h.received.source for h in sent if h.owner_is_proved):
        if source.order is not None:
            last[source.system] = max(source.order, last.get(source.system, source.order))
    latest = [
        hand_in
        for hand_in in sent
        if (order := hand_in.received.source.order) is None
        or order >= last.get(hand_in.received.source.system, order)
    ]
    # Work that an earlier release has replaced does not come back with an old zip.
    replaced = {hand_in.work for hand_in in own if hand_in.received.replaced}
    return [hand_in for hand_in in latest if hand_in.work not in replaced] or latest


def _edited(hand_in: Owned, own: list[Owned], since: int = 0) -> Owned:
    """A hand-in as a person has mended it. That holds for a new download of the same files too."""
    since = max(since, hand_in.place if hand_in.received.stamp else 0)
    for edit in own:
        if edit.place >= since and edit.received.overwrote == hand_in.work:
            hand_in = edit
    return hand_in


def _lowering_nothing(ranked: list[Owned], worths: Mapping[str, float | None]) -> Owned | None:
    """The best of hand-ins in no proved order, unless one that says it is the newest is worse."""
    known = {work: worth for work, worth in worths.items() if worth is not None}
    if len(known) < len(worths):
        return None
    top = max(known.values())
    newest = max(filter(None, (h.received.source.time for h in ranked)), default=None)
    if any(known[h.work] < top for h in ranked if h.received.source.time in (None, newest)):
        return None
    return [hand_in for hand_in in ranked if known[hand_in.work] == top][-1]


def first_stamp(own: list[Owned], hand_in: Owned) -> datetime | None:
    """The same files count from the first time that they were handed in."""
    return min(
        filter(None, (h.received.stamp for h in own if h.work == hand_in.work)), default=None
    )


def _preference(hand_in: Owned) -> tuple[bool, bool, datetime, str]:
    """Among equals, take what is surest and newest. The id makes that the same in any order."""
    time = hand_in.received.source.time or datetime.min
    return hand_in.owner_is_proved, not hand_in.objection, time, hand_in.id
