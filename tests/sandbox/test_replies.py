"""Whatever bytes a child sends, they are refused or safe to judge."""

import json
from collections import Counter

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits
from relu_riddles.proof.verdict import judge
from relu_riddles.sandbox.protocol import NetworkReply, decode_reply
from support.circuits import folded, is_wrong, one_relu_folds, parity
from support.fuzzing import mutations

numbers = st.integers(-3, 3) | st.integers(-(2**1100), 2**1100)
forms = st.tuples(
    st.dictionaries(st.sampled_from([0, 0, 0, 1, 1, 1, 2, 3, -1]), numbers, max_size=3),
    st.just(1) | numbers,
)
forgeries = st.fixed_dictionaries(
    {
        "type": st.just("NetworkReply"),
        "outputs": st.just([]),
        "circuit": st.fixed_dictionaries(
            {
                "inputs": st.just(1),
                "neurons": st.lists(
                    st.tuples(forms, st.floats(), st.sampled_from([0, 0, 0, 1, 3])), max_size=2
                ),
                "heads": st.lists(forms, min_size=1, max_size=1) | st.lists(forms, max_size=2),
            }
        ),
    }
).map(lambda reply: json.dumps(reply).encode())


def test_the_second_reading_of_a_network_is_checked_too():
    honest = folded(one_relu_folds, 3)
    forged = replace(honest, typed=replace(honest, neurons=honest.neurons[::-1]))
    with pytest.raises(Refusal, match="it is not a network"):
        decode_reply(msgspec.json.encode(NetworkReply(forged, [])), Blueprint(1), Limits())


def test_a_reply_is_refused_or_judged_rightly():
    honest = folded(one_relu_folds, 3)
    body, seen = msgspec.json.encode(NetworkReply(honest, [[0.0]])), Counter()
    assert decode_reply(body, Blueprint(1), Limits()).circuit == honest

    @settings(max_examples=600)
    @given(mutations(body) | forgeries)
    def attempt(body):
        try:
            reply = decode_reply(body, Blueprint(1), Limits())
        except Refusal:
            seen["refused"] += 1
            return
        verdict = judge(reply.circuit, parity(3), 10**5)
        seen[verdict.evidence] += 1
        if not reply.circuit.has_sigmoid:
            wrong = any(is_wrong(reply.circuit, parity(3), (x,)) for x in range(8))
            assert verdict.evidence == ("refuted" if wrong else "proved")

    attempt()
    assert seen.keys() == {"refused", "proved", "refuted"}
