"""`--riddle` mixes default, library and pack riddles, and the choice is remembered."""

import json
import shutil
import zipfile

import pytest

from relu_riddles.catalogue.pack import Pack, open_pack
from relu_riddles.common.disk import write_files
from relu_riddles.packs.verify import solutions
from relu_riddles.packs.wheel import write_wheel
from support import ROOT, SOLVED, graded, installed, run, write
from support.courses import collect, grade, scores
from support.library import LIBRARY

pytestmark = pytest.mark.slow
EXAMPLE = ROOT / "examples" / "pack"
MIXED = ["--riddle", "add_bits", "--riddle", "xor", "--riddle", "min"]
WORK = SOLVED | solutions(LIBRARY).files | solutions(Pack(EXAMPLE)).files


def checked(*arguments, riddles="riddles", **options):
    report = json.loads(run(riddles, "check", "--json", *arguments, **options).stdout)
    return list(dict.fromkeys(check["id"].partition(".")[0] for check in report["checks"]))


def test_a_hand_out_remembers_its_riddles_and_takes_more(tmp_path):
    run("riddles", "init", tmp_path, "--riddle", "bump")
    write(tmp_path, {"bump.py": WORK["bump.py"]})
    run("riddles", "init", tmp_path, "--riddle", "add_bits")
    assert {path.name for path in tmp_path.glob("*.py")} == {"bump.py", "add_bits.py"}
    assert (tmp_path / "bump.py").read_bytes() == WORK["bump.py"]
    assert "## Cells" in (tmp_path / "RIDDLES.md").read_text()
    write(tmp_path, WORK)
    assert checked(tmp_path) == ["bump", "add_bits"]
    assert checked("zigzag", cwd=tmp_path) == ["zigzag"]
    run("riddles", "submit", tmp_path, "--student", "sample")
    manifest = zipfile.Path(tmp_path / "riddles-submission.zip", "riddles-submission.json")
    assert json.loads(manifest.read_text()).items() >= {"score": 25, "assignment": ""}.items()
    assert "riddles list" in run("riddles", "check", "bumps", cwd=tmp_path, status=2).stderr


def test_a_course_mixes_all_three_kinds_and_remembers_them(tmp_path):
    course = tmp_path / "course"
    run("riddles", "course", "init", course, "--pack", EXAMPLE, *MIXED)
    assert "8 checks, 50 points" in run("riddles", "course", "init", course).stdout
    collect(course, "sample", WORK | {"add_bits.py": ""})
    grade(course)
    assert scores(course) == {"sample": 40}
    stubs = {path.stem for path in (course / "release" / "riddles").glob("*.py")}
    assert stubs == {"add_bits", "xor", "min"}


def test_a_wheel_has_the_chosen_riddles_and_no_solution(tmp_path):
    wheel = write_wheel(open_pack(EXAMPLE, MIXED[1::2]), tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"total - 2 * carry" not in content and b"class Tournament" not in content
    riddles, work = installed(wheel, tmp_path / "env"), write(tmp_path / "work", WORK)
    assert checked(work, riddles=riddles) == ["add_bits", "xor", "min"]
    listed = run(riddles, "list").stdout
    assert "is_even" in listed and "zigzag" in listed and "mod_four" not in listed


def test_a_packs_riddle_wins_with_its_own_hidden_tests(tmp_path):
    shutil.copytree(EXAMPLE, own := tmp_path / "own")
    definition = own / "exercises" / "definitions" / "1_xor.py"
    definition.write_text(definition.read_text().replace('"xor"', '"min"'))
    test = "import pytest\n@pytest.mark.check('min.own', points=1)\ndef test(network): network()"
    write(own / "solutions", {"test_min.py": test})
    work = WORK | {"min.py": WORK["xor.py"].replace(b"build_xor", b"build_min")}
    pack = open_pack(own, ["less_than", "min", "zigzag"])
    write_files(tmp_path / "copy", pack.graded_files())  # as for Gradescope
    for chosen in (pack, open_pack(tmp_path / "copy", pack.chosen)):
        assert graded(work, pack=chosen).score == 25 + 11 + 10
