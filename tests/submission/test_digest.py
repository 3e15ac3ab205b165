"""An attempt's digest follows all that can change its network, and not where the work lies."""

import pytest

from relu_riddles.model.settings import Limits
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.files import Submission
from support import PACK, SOLVED, encoded, graded, min_answer, notebook
from support.saved_work import BLANK_NOTEBOOK, MIN, WRONG_MIN, filled_in

READS = min_answer("a - K * (a - b).relu()", top="from k import K")
WITH_FILES = {"min.py": READS, "k.py": "K = int(open('k.txt').read())", "k.txt": "1"}


def attempts(files):
    code = SubmittedCode(Submission(encoded(files)), PACK.riddles, Limits())
    return code.search(PACK.riddle("min")).attempts


def digest(files):
    return attempts(files)[0].digest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"min.py": MIN}, {"hw/Mine (1).py": MIN.replace("\n", "\r\n"), "notes.txt": "a"}),
        ({"min.py": MIN}, SOLVED),
        ({"a.ipynb": notebook(MIN)}, {"b.ipynb": notebook("x = 1", MIN, SOLVED["is_even.py"])}),
        (WITH_FILES, {f"hw/{n.replace('min', 'mine')}": text for n, text in WITH_FILES.items()}),
    ],
)
def test_the_same_code_has_the_same_digest(one, other):
    assert digest(one) == digest(other)


@pytest.mark.parametrize(
    "change", [{"min.py": f"{READS}K = 2"}, {"k.py": "K = 1"}, {"k.txt": "2"}, {"new.pt": ""}]
)
def test_whatever_the_builder_can_read_changes_it(change):
    assert digest(WITH_FILES | change) != digest(WITH_FILES)


def test_code_whose_digest_leaves_the_files_out_cannot_see_them():
    looks = "assert not torch.serialization.os.listdir()"
    assert graded({"min.py": min_answer(builder=looks), "k.txt": "1"}, "min").score == 30


def test_a_wrong_answer_in_the_hand_outs_notebook_is_graded_once():
    book = filled_in(BLANK_NOTEBOOK, SOLVED | {"min.py": WRONG_MIN})
    assert len(attempts({"riddles.ipynb": book})) == 1
