"""The global names that a top-level statement sets and uses, by Python's own rules of scope."""

import re
import symtable
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

ANY_NAME = "*"  # what `from module import *` sets
_MOST_WORDS = 200_000
_WORD = re.compile(r"[^\W\d]\w*")
_SETTING_LINE = re.compile(r"^(?:(?:def|class)[ \t]+\w+|\w+[ \t]*=|(?:from|import) .*)", re.M)


class Names(NamedTuple):
    binds: frozenset[str]
    uses: frozenset[str]


def global_names(source: str) -> Names:
    """Raises a SyntaxError if Python cannot read the source."""
    with warnings.catch_warnings(action="ignore"):
        table = symtable.symtable(source, "", "exec")
    symbols = [*table.get_symbols(), *_inner_globals(table)]
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    if source.endswith(" import *"):
        binds.add(ANY_NAME)
    return Names(frozenset(binds), frozenset(s.get_name() for s in symbols if s.is_referenced()))


def guessed_names(source: str) -> Names:
    """The same for source that is not parsed. It errs on the side of too many."""
    setting = (line[0] for line in islice(_SETTING_LINE.finditer(source), _MOST_WORDS))
    return Names(_words(" ".join(setting)) - {"def", "class", "from", "import"}, _words(source))


def _inner_globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for child in table.get_children():
        yield from (symbol for symbol in child.get_symbols() if symbol.is_global())
        yield from _inner_globals(child)


def _words(text: str) -> frozenset[str]:
    return frozenset(word[0] for word in islice(_WORD.finditer(text), _MOST_WORDS))
