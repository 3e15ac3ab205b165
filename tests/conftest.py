import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # the tests use every core
pytest.register_assert_rewrite("support")


@pytest.fixture(scope="session", autouse=True)
def private_jupyter(tmp_path_factory):
    """Keep the user's own Jupyter, nbgrader and pack settings out, and their folders untouched."""
    home = tmp_path_factory.mktemp("jupyter")
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
        os.environ[name] = str(home / name)
    os.environ.pop("RIDDLES_PACK", None)


@pytest.fixture(scope="session")
def pristine_course(tmp_path_factory, private_jupyter):
    from support import run

    root = tmp_path_factory.mktemp("pristine") / "course"
    run("riddles", "course", "init", root, "--due", "2027-01-31 23:59 +08:00")
    return root


@pytest.fixture
def course(pristine_course, tmp_path):
    """A copy of a new course, with an exchange of its own."""
    from support.courses import copied

    return copied(pristine_course, tmp_path / "course")


@pytest.fixture
def browser():
    from support.browser import chromium

    with chromium() as driver:
        yield driver
