"""Run a riddle's generator, to make the networks that students are given."""

import math
import runpy
import struct
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any

from relu_riddles.catalogue.pack import Offer, Pack
from relu_riddles.common.errors import InputError
from relu_riddles.model.given import GivenNetwork, Layer
from relu_riddles.model.variants import Variants, file_name

_PRACTICE_SEED = "practice"


def practice_variants(offer: Offer) -> Variants:
    """Those for work without a course. The students' wheel has them beside the definition."""
    return Variants.stored(offer.riddle.id, offer.definition.parent) or generated(
        offer, _PRACTICE_SEED
    )


def stored_variants(pack: Pack, folder: Path) -> dict[str, Variants]:
    """Those that the folder holds, by riddle id."""
    found = (Variants.stored(riddle.id, folder) for riddle in pack.riddles if riddle.given)
    return {variants.riddle: variants for variants in found if variants}


def handed_out(pack: Pack, source: Path) -> dict[str, Variants]:
    """A course's own copy of them all, from the folder with an assignment's source."""
    stored = stored_variants(pack, source)
    if missing := [r.id for r in pack.riddles if r.given and r.id not in stored]:
        raise InputError(
            f"{source / file_name(missing[0])} is missing. It holds the networks that the students "
            "were given. Copy it back from the hand-out."
        )
    return stored


def variants_from(pack: Pack, seed: str | None) -> dict[str, Variants]:
    """New ones from a course's seed, or without one those for practice."""
    offers = (offer for offer in pack.offers if offer.riddle.given)
    return {o.riddle.id: generated(o, seed) if seed else practice_variants(o) for o in offers}


def generated(offer: Offer, seed: str) -> Variants:
    riddle = offer.riddle
    assert riddle.given
    recipe = offer.generator.read_bytes() if offer.generator.is_file() else b""
    return _generated(
        offer.generator, recipe, riddle.id, _widths(offer), riddle.given.variants, seed
    )


def sample_of(offer: Offer, count: int) -> list[GivenNetwork]:
    """The first few practice variants, made anew."""
    assert offer.riddle.given
    count = min(count, offer.riddle.given.variants)
    return list(_networks(offer.generator, offer.riddle.id, _widths(offer), count, _PRACTICE_SEED))


def _widths(offer: Offer) -> tuple[int, ...]:
    return tuple(offer.riddle.given_network.widths)


@lru_cache(maxsize=16)
def _generated(
    path: Path, _recipe: bytes, riddle: str, widths: tuple[int, ...], count: int, seed: str
) -> Variants:
    return Variants.of(riddle, _networks(path, riddle, widths, count, seed))


def _networks(
    path: Path, riddle: str, widths: tuple[int, ...], count: int, seed: str
) -> Iterator[GivenNetwork]:
    if not path.is_file():
        raise InputError(f"{riddle} needs {path}, with a function `generate(seed)`.")
    try:
        generate = runpy.run_path(str(path))["generate"]
        for index in range(count):
            own_seed = int.from_bytes(sha256(f"{seed} {riddle} {index}".encode()).digest()[:4])
            yield _as_given(generate(own_seed), widths)
    except Exception as error:
        raise InputError(f"{path}: {type(error).__name__}: {error}") from error


def _as_given(made: Any, widths: tuple[int, ...]) -> GivenNetwork:
    """Read an nn.Sequential, or a list of pairs of weights and biases."""
    pairs = list(made)
    if not all(isinstance(pair, tuple | list) for pair in pairs):
        kinds = [type(module).__name__ for module in pairs]
        if kinds != ["Linear", *["ReLU", "Linear"] * (len(kinds) // 2)]:
            raise TypeError("the network must be Linear layers with a ReLU between each two")
        pairs = [(m.weight, [0] * m.out_features if m.bias is None else m.bias) for m in pairs[::2]]
    layers = tuple(Layer(tuple(map(_stored, weight)), _stored(bias)) for weight, bias in pairs)
    shapes = [({len(row) for row in w}, len(w), len(b)) for w, b in layers]
    if shapes != [({n}, m, m) for n, m in pairwise(widths)]:
        raise ValueError(f"the riddle asks for layers of the widths {list(widths)}")
    return GivenNetwork(layers)


def _stored(row: Any) -> tuple[float, ...]:
    """The numbers as float32 holds them. A whole one is written without its point."""
    numbers = row.tolist() if hasattr(row, "tolist") else row
    rounded = struct.unpack(form := f"{len(numbers)}f", struct.pack(form, *numbers))
    if not all(map(math.isfinite, rounded)):
        raise ValueError("a weight is not finite")
    return tuple(int(x) if x.is_integer() else x for x in rounded)
