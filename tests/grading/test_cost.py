"""No submission costs the trusted processes much memory, and none earns points by being costly."""

import pytest

import forked
from relu_riddles.judging import effort
from support import (
    SOLVED,
    STUBS,
    capped,
    graded,
    min_answer,
    near_miss,
    notebook,
    result,
    write,
    zipped,
)
from support.misbehaviour import CHANNEL

TINY_CHAIN = """
    def junk(x):
        chain = [x[:, :1].double()]
        for _ in range(100):
            chain.append((chain[-1] * 1e-300 + 1e-300).relu())
        return (torch.cat(chain, 1) @ torch.ones(101, 1900).double()).relu().sum(1) * 1e-12
"""
WIDE_WEIGHTS = """
    def junk(x):
        h = x.double()
        for k in range(12):
            weights = [(-1) ** i * 10.0 ** -(97 * (i + k) % 301) for i in range(h.shape[1])]
            h = torch.cat([h, (h @ torch.tensor(weights, dtype=h.dtype) - k).relu()[:, None]], 1)
        return h[:, 2:].sum(1) * 1e-12
"""
LARGE = """
    BIG = nn.Sequential(nn.Linear(2, 699), nn.ReLU(), nn.Linear(699, 699), nn.ReLU())
    BIG.append(nn.Linear(699, 1))
    def junk(x):
        return BIG(x)[:, 0] * 1e-9
"""
LONG_REPLY = f"""{CHANNEL}
import struct
body = b'{{"type": "NetworkReply", "outputs": [' + b"0," * 15_000_000 + b"0]}}"
open(channel(), "wb", closefd=False).write(struct.pack("!I", len(body)) + body)
"""


def in_a_notebook(cell):
    return {"min.py": STUBS["min.py"], "riddles.ipynb": notebook(cell, SOLVED["min.py"])}


def padded(top):
    return {"min.py": min_answer("a - torch.relu(a - b) + junk(x)", top=top)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "score", "words", "attention"),
    [
        (padded(TINY_CHAIN), 70, "pass the limit on their length", True),
        (padded(WIDE_WEIGHTS), 90, "the budget is 2", False),
        (padded(LARGE), 70, "neither prove", True),
        ({"min.py": min_answer(builder=LONG_REPLY)}, 70, "more items than the limits", False),
        (in_a_notebook("x = 1\n" * 150_000 + "%who\n" * 100), 100, "only be run whole", False),
        (in_a_notebook("x = f'" + "{1}" * 100_000 + "'"), 100, "only be run whole", False),
    ],
    ids=["tiny chain", "wide weights", "490,000 weights", "long reply", "magics", "f-string"],
)
def test_a_costly_submission_is_graded_in_little_memory(tmp_path, files, score, words, attention):
    report = forked.call(capped.report_on, write(tmp_path, SOLVED | files))
    said = " ".join([*(check["message"] for check in report["checks"]), *report["notes"]])
    assert (report["score"], bool(report["attention"])) == (score, attention), said
    assert words in said


@pytest.mark.slow
def test_zips_inside_a_zip_are_refused_past_their_limit(tmp_path):
    inner = bytes(10**8) + zipped({"sample_1_2_min.py": "x"})
    path = write(tmp_path, {"all.zip": zipped({f"{i}.zip": inner for i in range(6)})}) / "all.zip"
    unplaced = forked.call(capped.unplaced_in, path)
    assert len(unplaced) == 5 and "limit of 200 MB" in unplaced[0]


def test_a_submission_that_runs_out_of_steps_asks_for_attention_each_time(monkeypatch):
    monkeypatch.setattr(effort, "RIDDLE_EFFORT", 0)  # which leaves ten times the cap
    fresh, cached = (graded(SOLVED, "is_even", proof_steps=1001) for _ in range(2))
    assert fresh.published() == cached.published()
    assert result(fresh, "is_even.accuracy").evidence == "proved"
    window = result(fresh, "is_even.window")
    assert (window.status, window.evidence, window.undecided) == ("failed", None, True)
    assert "more than the limit of 10,010 steps" in window.message


def test_the_steps_for_advice_change_no_score(monkeypatch):
    files = {"less_than.py": near_miss("less_than", "classic")}
    advised = graded(files, "less_than")
    monkeypatch.setattr(effort, "ADVICE_EFFORT", 0)
    plain = graded(files, "less_than")
    assert (plain.score, plain.attention) == (advised.score, [])
    assert "halfway" in advised.checks[3].message and "halfway" not in plain.checks[3].message
