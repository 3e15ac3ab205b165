"""The ways to run one document for one builder. Each way is an attempt."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from relu_riddles.model.program import Listing, Script
from relu_riddles.submission import dependencies
from relu_riddles.submission.documents import Document
from relu_riddles.submission.outline import Located

_VERSIONS = 6  # of a builder in one notebook: enough to name those that are not tried


@dataclass(frozen=True)
class Reading:
    """A script that defines the builder at `place`, and the `listings` to show for it.

    Readings with the same `meaning` run the same statements. A `spare` one reads a definition that
    already has a reading in another way, so it is tried last.
    """

    place: str
    script: Script
    listings: list[Listing]
    meaning: tuple[str, ...]
    notes: list[str] = field(default_factory=list)
    spare: bool = False


def readings(
    document: Document, everything: list[Located], builder: str, others: Collection[str]
) -> Iterator[Reading]:
    """A script runs whole. Of a notebook, each definition runs with what it needs, last first."""
    versions = dependencies.definitions(everything, builder)
    versions = [item for item in versions if item.statement.kind != "stub"][::-1][:_VERSIONS]
    if not document.notebook:
        yield _whole_script(document, everything, builder)
        if not document.exported:
            return

    def reading(statements: list[Located], how: str = "") -> Reading:
        return _needed_part(document, statements, builder, others, how)

    yield replace(reading(everything), spare=not document.notebook)
    for version in versions:
        stood = reading(dependencies.as_it_stood(everything, version), " with the code above it")
        if version is versions[0]:
            yield replace(stood, spare=True)
        else:
            yield replace(stood, place=_place(document, version))
    ran = dependencies.in_running_order(everything)
    if any(item.statement.kind != "stub" for item in dependencies.definitions(ran, builder)):
        yield replace(reading(ran, " with the cells in the order that you ran them"), spare=True)


def _whole_script(document: Document, everything: list[Located], builder: str) -> Reading:
    """All of a script, except for a stub that would replace the builder."""
    versions = dependencies.definitions(everything, builder)
    own = [v for v in versions if v.statement.kind != "stub" and not v.statement.unfinished]
    stubs = versions[versions.index(own[-1]) + 1 :] if own else []
    notes = [f"The stub in {_place(document, stub)} was ignored." for stub in stubs[:1]]
    if len(own) > 1 and own[-2].statement.kind == "definition" and not document.exported:
        notes.append(
            f"{builder} is defined in {_place(document, own[-2])} and again in line "
            f"{own[-1].line}. In a .py file, the last one counts."
        )
    passed_over = set(stubs)
    chosen = {item: True for item in everything if item not in passed_over}
    script = Script(document.path, dependencies.steps(chosen))
    block = document.blocks[0]
    return Reading(
        block.label, script, [Listing(block.label, block.source)], _meaning(chosen), notes
    )


def _needed_part(
    document: Document, everything: list[Located], builder: str, others: Collection[str], how: str
) -> Reading:
    chosen = dependencies.needed(everything, builder, others)
    home = dependencies.definitions(list(chosen), builder)[-1]
    last = dependencies.definitions(everything, builder)[-1]
    notes = [
        f"{block.label} sets `{name}` again, below {builder}."
        for name, block in dependencies.redefinitions(chosen, builder)[:3]
    ]
    if last.statement.kind == "stub":
        notes.append(f"The untouched stub in {_place(document, last)} was ignored.")
    shown = dict.fromkeys(item.block for item in chosen if item.statement.kind != "import")
    listings = [Listing(block.label, block.source) for block in shown]
    script = Script(document.path, dependencies.steps(chosen), notebook=True)
    return Reading(_place(document, home) + how, script, listings, _meaning(chosen), notes)


def _place(document: Document, item: Located) -> str:
    return item.block.label if document.notebook else f"{item.block.label}, line {item.line}"


def _meaning(chosen: Collection[Located]) -> tuple[str, ...]:
    """The statements, whatever their layout, and wherever and however often imports stand."""
    imports = {item.statement.text for item in chosen if item.statement.kind == "import"}
    others = (item.statement.text for item in chosen if item.statement.kind != "import")
    return (*sorted(imports), *others)
