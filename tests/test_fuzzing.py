"""Whatever bytes come from a student, the answer is a result or a refusal, never a crash."""

import io
import json
from contextlib import suppress

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from circuits import folded, one_relu_folds, parity
from relu_riddles.course.downloads import Download
from relu_riddles.grading.entry import entry_of
from relu_riddles.proof.verdict import judge
from relu_riddles.sandbox.protocol import Built, Refusal, decode_reply
from relu_riddles.settings import Limits
from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.files import Reader, Unreadable
from support import SOLVED, min_answer, notebook, rules, zipped

RULES = rules()


@st.composite
def mutations(draw, original):
    data = bytearray(original)
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 3))] = draw(st.binary(max_size=3))
    return bytes(data[: draw(st.none() | st.integers(0, len(data)))])


numbers = st.integers(-3, 3) | st.integers(-(2**1100), 2**1100)
forms = st.tuples(
    st.dictionaries(st.sampled_from([0, 0, 0, 1, 1, 1, 2, 3, -1]), numbers, max_size=3),
    st.just(1) | numbers,
)
forgeries = st.fixed_dictionaries(
    {
        "type": st.just("Built"),
        "outputs": st.just([]),
        "circuit": st.fixed_dictionaries(
            {
                "inputs": st.just(1),
                "neurons": st.lists(st.tuples(forms, st.floats()), max_size=2),
                "head": forms,
                "squash": st.none() | forms,
            }
        ),
    }
).map(lambda reply: json.dumps(reply).encode())


@settings(max_examples=1000)
@given(mutations(msgspec.json.encode(Built(folded(one_relu_folds, 3), [0.0]))) | forgeries)
def test_a_reply_is_refused_or_safe_to_judge(body):
    with suppress(Refusal):
        if isinstance(reply := decode_reply(body, 1, Limits()), Built):
            assert judge(reply.circuit, parity(3), 10**5).evidence in ("proved", "refuted")


names = st.lists(st.sampled_from(["..", ".", "", "a", "C:", "min.py", "\\", "é", "x.zip"])).map(
    "/".join
)
uploads = st.one_of(
    st.tuples(
        st.just("work.zip"), mutations(zipped({"a/min.py": min_answer(), "b": zipped(SOLVED)}))
    ),
    st.tuples(
        st.just("work.zip"), st.dictionaries(names.filter(bool), st.just(min_answer())).map(zipped)
    ),
    st.tuples(st.just("min.py"), mutations(min_answer().encode())),
    st.tuples(st.just("riddles.ipynb"), mutations(notebook("%time x = 1", min_answer()).encode())),
    st.tuples(
        st.just("riddles.ipynb"), st.text().map(lambda t: notebook(t, min_answer(top=t)).encode())
    ),
)


@settings(max_examples=1000)
@given(uploads)
def test_a_submission_is_refused_or_read_inside_its_folder(upload):
    reader = Reader(Limits())
    with suppress(Unreadable):
        reader.add(*upload)
    entry = entry_of("sample", reader.submission, RULES)
    assert len(entry.answers) == 3
    assert not any({"..", ""} & set(name.split("/")) for name in entry.files)


@settings(max_examples=300)
@given(mutations(zipped({"a_1_2_min.py": "x", "b.zip": zipped({"riddles-submission.json": "{}"})})))
def test_a_download_is_refused_or_read(data):
    download = Download()
    with suppress(Damaged):
        download.add("all.zip", io.BytesIO(data))
    assert all(attempt.id.isdigit() for attempt in download.attempts)
