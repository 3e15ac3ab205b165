import pytest

from support import run
from support.courses import copied


@pytest.fixture(scope="session")
def pristine_small_course(tmp_path_factory, private_jupyter):
    root = tmp_path_factory.mktemp("small") / "course"
    run("riddles", "course", "init", root, "--riddle", "min", "--due", "2027-01-31 23:59 +08:00")
    return root


@pytest.fixture
def course(pristine_small_course, tmp_path):
    """A new course with the one riddle `min`, of 30 points."""
    return copied(pristine_small_course, tmp_path / "course")
