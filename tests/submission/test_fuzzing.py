"""Whatever bytes a student hands in, the answer is a result or a refusal, never a crash."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from relu_riddles.model.settings import Limits
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.files import Reader, Unreadable
from support import PACK, SOLVED, min_answer, notebook, zipped
from support.fuzzing import mutations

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


def test_a_submission_is_refused_or_read_inside_its_folder():
    seen = set()

    @settings(max_examples=600)
    @given(uploads)
    def attempt(upload):
        reader = Reader(Limits())
        with suppress(Unreadable):
            reader.add(*upload)
        found = SubmittedCode(reader.submission, PACK.riddles, Limits()).search(PACK.riddle("min"))
        seen.add((upload[0], bool(found.attempts)))
        assert not any({"..", ""} & set(name.split("/")) for name in reader.submission.files)

    attempt()
    assert len(seen) == 6, "each kind of file is read at times, and refused at times"
