"""Which statements of a notebook a builder needs. The others are never run."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from relu_riddles.program import Step
from relu_riddles.submission.documents import Cell, Document
from relu_riddles.submission.statements import Statement, statements, unparsed

_ROUNDS = 50  # names may depend on one another this deeply; it bounds the work


@dataclass(frozen=True, eq=False)
class Located:
    position: int
    cell: Cell
    statement: Statement


def located(document: Document) -> list[Located]:
    return [
        Located(position, cell, statement)
        for position, cell in enumerate(document.cells)
        for statement in ([unparsed(cell.source)] if cell.huge else statements(cell.source))
    ]


def definitions(everything: list[Located], builder: str) -> list[Located]:
    return [item for item in everything if builder in item.statement.binds]


def needed(everything: list[Located], builder: str, others: Collection[str]) -> dict[Located, bool]:
    """In order, each with whether it is optional: it touches the builder's data, or is outdone."""
    candidates = _candidates(everything, builder, others)
    required, names = _providers(candidates, {builder})

    # A training loop binds nothing that the builder names, yet it changes the builder's model.
    data = {n for i in required if i.statement.kind == "other" for n in i.statement.binds & names}
    touching: list[Located] = []
    for _ in range(_ROUNDS):
        touching = [i for i in candidates if i.statement.uses & data]
        aliases = {name for item in touching for name in item.statement.binds} - {builder}
        if aliases <= data:
            break
        data |= aliases
    extra = [i for i in touching if i.statement.kind == "other"]
    extra += [i for i in candidates if i.statement.kind == "setting"]
    support, _ = _providers(candidates, {name for item in extra for name in item.statement.uses})

    last = {name: item for item in required for name in item.statement.binds & names}
    firm = {*last.values(), *(item for item in required if item.statement.changes)}
    chosen = {*required, *extra, *support}
    return {item: item not in firm for item in candidates if item in chosen}


def steps(chosen: dict[Located, bool]) -> tuple[Step, ...]:
    found = []
    for (_, optional), group in groupby(chosen, lambda item: (item.position, chosen[item])):
        items = list(group)
        indices = tuple(i.statement.index for i in items if i.statement.index is not None)
        found.append(Step(items[0].cell.label, items[0].cell.source, indices or None, optional))
    return tuple(found)


def _providers(candidates: list[Located], names: set[str]) -> tuple[list[Located], set[str]]:
    """The statements that set `names`, those that they need in turn, and all the names."""
    found: list[Located] = []
    for _ in range(_ROUNDS):
        found = [i for i in candidates if names & (i.statement.binds | i.statement.changes)]
        wanted = names.union(*(item.statement.uses for item in found))
        if wanted == names:
            break
        names = wanted
    return found, names


def _candidates(everything: list[Located], builder: str, others: Collection[str]) -> list[Located]:
    """All but earlier versions of the builder, and what belongs to the riddles after it."""
    versions = definitions(everything, builder)
    home = [item for item in versions if item.statement.kind != "stub"][-1]
    outdone = {i for i in versions if i.statement.kind in ("stub", home.statement.kind)} - {home}
    if home.statement.kind != "definition":
        outdone = {item for item in outdone if item.statement.kind == "stub"}

    # Each riddle's section may have its own `Net` or `model`. Ours is the one that came before.
    last_other = max((i.position for i in everything if i.statement.binds & {*others}), default=-1)
    ours = {name for i in everything if i.position <= home.position for name in i.statement.binds}
    imported = {n for i in everything if i.statement.kind == "import" for n in i.statement.binds}
    workbench = {
        name
        for item in everything
        if item.statement.kind == "import" and "relu_riddles" in item.statement.text
        for name in item.statement.binds
    }
    taken: set[str] = set()
    kept = []
    for item in everything:
        statement = item.statement
        if home.position < item.position <= last_other:
            taken |= statement.binds & ours - imported
        mentioned = statement.binds | statement.uses
        checks_itself = statement.kind == "other" and statement.uses & workbench
        if not (item in outdone or mentioned & taken or checks_itself):
            kept.append(item)
    return kept
