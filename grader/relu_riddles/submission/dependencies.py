"""Which statements of a notebook a builder needs. The others are never run."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import groupby

from relu_riddles.model.program import Step
from relu_riddles.submission.documents import SourceBlock
from relu_riddles.submission.outline import Located
from relu_riddles.submission.statements import Statement

Names = Callable[[Statement], frozenset[str]]


def definitions(everything: list[Located], builder: str) -> list[Located]:
    return [item for item in everything if builder in item.statement.binds]


def needed(everything: list[Located], builder: str, others: Collection[str]) -> dict[Located, bool]:
    """The statements to run, in order, each with whether the builder may do without it."""
    candidates = _candidates(everything, builder, others)
    required, names = _providers(candidates, {builder})

    # A training loop binds nothing that the builder names, yet it changes the builder's model.
    data = {n for i in required if i.statement.kind == "other" for n in i.statement.binds & names}
    # So does the call of a function that sets a `global`.
    setters = (i.statement for i in required if i.statement.kind == "definition")
    data |= {name for setter in setters if len(setter.binds) > 1 for name in setter.binds}
    data -= {builder}
    touching, _ = _reached(candidates, data, lambda s: s.uses, lambda s: s.binds - {builder})
    extra = [i for i in touching if i.statement.kind == "other"]
    extra += [i for i in candidates if i.statement.kind == "setting"]
    support, _ = _providers(candidates, {name for item in extra for name in item.statement.uses})

    last = {name: item for item in required for name in item.statement.binds & names}
    firm = {*last.values(), *(item for item in required if item.statement.changes)}
    chosen = {*required, *extra, *support}
    return {item: item not in firm for item in candidates if item in chosen}


def steps(chosen: dict[Located, bool]) -> tuple[Step, ...]:
    """The chosen statements as steps, given with whether each is optional."""
    found = []
    for block, group in groupby(chosen, lambda item: item.block):
        items = list(group)
        indices = tuple(i.statement.index for i in items if i.statement.index is not None)
        firm = frozenset(item.statement.index for item in items if not chosen[item])
        found.append(Step(block.label, block.source, indices or None, firm))
    return tuple(found)


def as_it_stood(everything: list[Located], home: Located) -> list[Located]:
    """The statements without those that later replace what the definition `home` had."""
    end = everything.index(home) + 1
    above = (item.statement for item in everything[:end])
    ours = {name for statement in above if statement.kind != "import" for name in statement.binds}
    kept, taken = everything[:end], set[str]()
    for item in everything[end:]:
        taken |= item.statement.binds & ours
        if not (item.statement.binds | item.statement.uses) & taken:
            kept.append(item)
    return kept


def in_running_order(everything: list[Located]) -> list[Located]:
    """The statements of the cells that were run, in the order in which they last were."""
    ran = (item for item in everything if item.block.run_as is not None)
    ordered = sorted(ran, key=lambda item: item.block.run_as or 0)
    return [replace(item, position=item.block.run_as or 0) for item in ordered]


def _providers(candidates: list[Located], names: set[str]) -> tuple[list[Located], set[str]]:
    """The statements that set `names`, those that they need in turn, and all the names."""
    return _reached(candidates, names, lambda s: s.binds | s.changes, lambda s: s.uses)


def _reached(
    candidates: list[Located], names: set[str], found_by: Names, leads_to: Names
) -> tuple[list[Located], set[str]]:
    """Follow names from statement to statement. Return those that are reached, and all names."""
    index: dict[str, list[Located]] = {}
    for item in candidates:
        for name in found_by(item.statement):
            index.setdefault(name, []).append(item)
    seen, pending, found = set(names), list(names), set[Located]()
    while pending:
        for item in index.get(pending.pop(), ()):
            if item not in found:
                found.add(item)
                pending += (new := leads_to(item.statement) - seen)
                seen |= new
    return [item for item in candidates if item in found], seen


def _candidates(everything: list[Located], builder: str, others: Collection[str]) -> list[Located]:
    """All but earlier versions of the builder, and what belongs to the riddles after it."""
    versions = definitions(everything, builder)
    home = [item for item in versions if item.statement.kind != "stub"][-1]
    outdone = {i for i in versions if i.statement.kind in ("stub", home.statement.kind)} - {home}
    # A builder may return what an earlier version of it has made.
    earlier = (item.statement for item in everything[: everything.index(home)])
    made = {name for s in earlier if s.kind == "other" and builder in s.uses for name in s.binds}
    if home.statement.kind != "definition" or made & home.statement.uses:
        outdone = {item for item in outdone if item.statement.kind == "stub"}

    foreign = _foreign(everything, home, builder, others)
    return [item for item in everything if item not in outdone and item not in foreign]


def _foreign(
    everything: list[Located], home: Located, builder: str, others: Collection[str]
) -> set[Located]:
    """The statements of later riddles, whose own `Net` or `model` must not replace ours."""
    rivals = [i for i in everything if i.position > home.position and i.statement.binds & {*others}]
    if not rivals:
        return set()
    # Our section goes on for as long as the builder is being tried out.
    trials = (i.position for i in everything if builder in i.statement.uses)
    end = max([home.position, *(position for position in trials if position < rivals[0].position)])
    later = [item for item in everything if item.position > end]
    _, wanted = _providers(later, {*others})
    imported = {n for i in everything if i.statement.kind == "import" for n in i.statement.binds}
    ours = {name for i in everything if i.position <= end for name in i.statement.binds} - imported
    their_cells = {rival.position for rival in rivals}

    taken: set[str] = set()
    foreign = set()
    for item in later:
        binds = item.statement.binds
        if item.position <= rivals[-1].position:
            taken |= binds & ours if item.position in their_cells else binds & ours & wanted
        if (binds | item.statement.uses) & taken:
            foreign.add(item)
    return foreign


def redefinitions(chosen: Collection[Located], builder: str) -> list[tuple[str, SourceBlock]]:
    """Names that a cell below the builder sets anew, which is easily done by accident."""
    home = max(item.position for item in chosen if builder in item.statement.binds)
    above = [item.statement for item in chosen if item.position <= home]
    read = {n for s in above for n in s.binds} & {n for s in above for n in s.uses}
    below = (item for item in chosen if item.position > home and item.statement.kind != "import")
    return [(name, item.block) for item in below for name in sorted(item.statement.binds & read)]
