"""Find the network that a student was given."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from relu_riddles.catalogue.generating import practice_variants
from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.errors import InputError
from relu_riddles.model.given import GivenNetwork
from relu_riddles.model.variants import GRADERS_FOLDER, Variants, file_name, ids_asked, is_an_id


def network_of(riddle: str, student: object, open_pack: Callable[[], Pack]) -> GivenNetwork:
    if not is_an_id(student):
        raise InputError("Give your own student id: it chooses your network.")
    ids_asked.add(str(student))
    return _variants(riddle, open_pack).network_of(str(student))


def graders_folders() -> list[Path]:
    """There is one while a builder is being graded, and otherwise none."""
    here = Path.cwd()
    return list(
        filter(os.path.isdir, (folder / GRADERS_FOLDER for folder in (here, *here.parents)))
    )


def _variants(name: str, open_pack: Callable[[], Pack]) -> Variants:
    """The grader's copy in a child, or else the hand-out's, or else those for practice."""
    here = Path.cwd()
    for folder in [*graders_folders(), here, here.parent, Path(sys.path[0])]:
        if name.isidentifier() and (stored := Variants.stored(name, folder)):
            return stored
    pack = open_pack()  # only now, as a child may not be able to read it
    offer = pack.offer(name)
    if not offer.riddle.given:
        giving = ", ".join(other.riddle.id for other in pack.on_offer if other.riddle.given)
        raise InputError(f"{offer.riddle.id} gives you no network. These riddles do: {giving}.")
    if offer.riddle.id != name:
        return _variants(offer.riddle.id, open_pack)
    print(
        f"This is a practice network, as {here} has no {file_name(name)}. In a course, work in "
        "the folder of its hand-out.",
        file=sys.stderr,
    )
    return practice_variants(offer)
