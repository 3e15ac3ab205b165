from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from relu_riddles.common.disk import write_whole


def _rewrite_and_read(path):
    seen = set()
    for _ in range(300):
        write_whole(path, path.name.encode())
        seen.add(path.read_text())
    return seen


def test_two_writers_in_one_folder_keep_their_own_contents(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        assert list(pool.map(_rewrite_and_read, paths)) == [{"a"}, {"b"}]
    assert sorted(tmp_path.iterdir()) == paths


def test_a_write_that_fails_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(IsADirectoryError):
        write_whole(tmp_path / "taken", b"text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
