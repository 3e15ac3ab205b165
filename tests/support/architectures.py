"""Small architectures as riddles, and the verdicts on numbers for them."""

import runpy
from pathlib import Path

from relu_riddles.authoring import Check, Riddle
from relu_riddles.catalogue.pack import open_pack
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.traces import graph_of
from relu_riddles.fixed.verdict import judge
from relu_riddles.model.blueprint import Tensors
from relu_riddles.model.check import claim_for
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.child.numbers import numbers_of

LIBRARY = open_pack(Path(__file__).parents[2] / "library")
CAP = Limits().proof_steps


def riddle_of(architecture, claim):
    check = Check(name="accuracy", points=1, rule="Right.", claim=lambda: claim)
    return Riddle(id="sample", title="", statement="", architecture=architecture, checks=[check])


def filled(riddle, answer):
    graph = graph_of(riddle)
    return Filled(graph, numbers_of(answer, Tensors(graph.tensors, graph.constants)))


def claim_of(riddle, name="accuracy"):
    (check,) = (check for check in riddle.checks if check.name == name)
    return claim_for(check.claim, riddle.parameters)


def verdict_on(riddle, answer, check="accuracy"):
    return judge(filled(riddle, answer), claim_of(riddle, check), CAP)


def solution(riddle):
    """The library's own answer, as a numpy array for each tensor."""
    builder = runpy.run_path(str(LIBRARY.solutions / riddle.filename))[riddle.builder]
    return filled(riddle, builder()).arrays
