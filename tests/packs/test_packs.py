"""`verify`, riddles of one's own, and the students' wheel."""

import json
import re
import shutil
import zipfile
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from relu_riddles import authoring
from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.errors import InputError
from relu_riddles.model.settings import Settings
from relu_riddles.packs import STAFF_ONLY
from relu_riddles.packs.handout import Handout
from relu_riddles.packs.verify import solutions, verify, write_generated
from relu_riddles.packs.wheel import write_wheel
from relu_riddles.views.pages import report_page
from relu_riddles.views.prompt import Shell
from support import CLASSIC, PACK, ROOT, SOLVED, graded, installed, result, run, write
from support.courses import append, collect, grade, scores

EXAMPLE = Pack(ROOT / "examples" / "pack")
DOCUMENTED = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "packs.md").read_text(), re.S)


def copied(pack, folder):
    for part in ("exercises", "solutions"):
        shutil.copytree(pack.root / part, folder / part)
    return Pack(folder)


@pytest.mark.slow
@pytest.mark.parametrize("pack", [PACK, EXAMPLE], ids=["bundled", "example"])
def test_the_solutions_stubs_and_near_misses_earn_what_they_declare(pack):
    assert "ok      near miss" in run("riddles", "verify", "--pack", pack.root).stdout


@pytest.mark.slow
def test_verify_finds_each_kind_of_fault_and_release_refuses(tmp_path):
    pack = copied(EXAMPLE, tmp_path / "pack")
    write_generated(pack)
    append(pack.root / "exercises" / "xor.py", "# edited")
    append(pack.solutions / "mod_four.py", "def build_mod_four(n=4): return LowBits(4)")
    right = (pack.solutions / "xor.py").read_text()
    write(pack.solutions, {"near_misses/xor/right.py": f"# passes: accuracy\n{right}"})
    problems = run("riddles", "verify", "--pack", pack.root, status=1).stdout
    for words in ("xor.py is out of date", "mod_four.budget is failed", "xor.budget passes, and"):
        assert words in problems
    assert f"add budget to the line `# passes:` in {pack.solutions}/near_misses/xor/r" in problems
    run("riddles", "release", tmp_path / "dist", "--pack", pack.root, status=2)
    assert not (tmp_path / "dist").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "addition", "words"),
    [
        ("solutions/test_more.py", "def test_lost(network): pass", "test_lost has no `@pytest"),
        ("solutions/test_more.py", "def test_cut(:", "test_more.py, line 2, cannot be collected"),
        (
            "exercises/definitions/1_xor.py",
            "open(__file__.replace('1_xor', '_shared')).close()",
            "needs a file that students do not get",
        ),
    ],
)
def test_verify_names_what_would_not_load(tmp_path, file, addition, words):
    copied(EXAMPLE, tmp_path)
    write(tmp_path, {"solutions/test_more.py": "", "exercises/definitions/_shared.py": ""})
    append(tmp_path / file, addition)
    assert words in run("riddles", "verify", "--pack", tmp_path, status=1).stdout


@pytest.mark.parametrize(
    ("right", "slip", "words"),
    [
        ("(x,) =", "x =", "inputs(1)"),
        ("2 * x", "x * x", "give each span both ends"),
        ("within(0.001)", "0.001", "within(...)"),
        ("reals(high=cap)", "(0, cap)", "reals(...)"),
        ('["x"]', '["x", "y"]', "one span for each"),
        ('{"cap": 5}', '{"cap": 0.5}', "must be integers"),
        ("range(-100, 101)", "(-100, 100)", "range(...)"),
        ("claim=doubled)", "claim=doubled(5))", "must be a function"),
        ("budget=1", "budget='1'", "whole number"),
        ("checks=[", "hints='Bend it.', checks=[", "lists of strings"),
    ],
)
def test_a_slip_in_a_definition_is_named_with_its_line(tmp_path, right, slip, words):
    write(tmp_path, {"exercises/definitions/1.py": DOCUMENTED[0].replace(right, slip)})
    with pytest.raises(InputError, match=rf"1\.py, line \d+: .*{re.escape(words)}"):
        Pack(tmp_path).riddle("double")


def test_the_pack_in_the_docs_works(tmp_path):
    definition, solution, *_, header, test = DOCUMENTED
    near = header.replace("accuracy", "accuracy, origin") + solution.replace(
        "Double(cap)", "Double(5)"
    )
    files = {"double.py": solution, "test_double.py": test, "near_misses/double/fixed.py": near}
    write(tmp_path / "solutions", files)
    write(tmp_path, {"exercises/definitions/1_double.py": definition})
    assert [problem for o in verify(Pack(tmp_path), Settings()) for problem in o.problems] == []


@pytest.mark.parametrize("part", DOCUMENTED[2:-2])
def test_each_example_of_a_part_in_the_docs_is_a_riddle(part):
    names = vars(authoring).copy()
    exec(part, names)
    check = authoring.Check(name="right", points=1, rule="", **names["check"])
    riddle = authoring.Riddle(id="a", title="", statement="", checks=[check], **names["riddle"])
    assert "def build_a(" in Handout([riddle], Settings()).files(True, False)["a.py"]


@pytest.mark.slow
def test_a_course_remembers_its_pack(tmp_path):
    course = tmp_path / "course"
    run("riddles", "course", "init", course, "--pack", EXAMPLE.root)
    collect(course, "sample", solutions(EXAMPLE).files | {"xor.py": "def build_xor(): return 1"})
    grade(course, "--pictures")
    assert scores(course) == {"sample": 20}
    assert "def build_mod_four(n: int = 4)" in (course / "release/riddles/mod_four.py").read_text()


@pytest.mark.slow
def test_each_riddle_of_a_pack_gets_pictures():
    report = graded(solutions(EXAMPLE).files, pack=EXAMPLE)
    assert report_page(report, EXAMPLE.riddles, Shell()).count("<img") == 9


def test_an_instructor_can_add_a_hidden_check_and_only_a_pass_earns_it(tmp_path):
    pack = copied(PACK, tmp_path)
    tests = """
import pytest
@pytest.mark.check("min.origin", points=2)
def test_origin(network):
    assert network()(0, 0) == 0
@pytest.mark.check("min.wide", points=2)
def test_wide(network):
    assert network().neurons > 5, "Too few."
@pytest.mark.check("min.skipped", points=2)
def test_skipped(network):
    network(), pytest.skip()
@pytest.mark.check("min.empty", points=2)
def test_empty():
    pass
"""
    write(pack.solutions, {"test_more.py": tests})
    report = graded(SOLVED, "min", pack=pack)
    assert [check.status for check in report.checks[4:]] == ["passed", "failed", "error", "error"]
    assert (report.score, result(report, "min.wide").message) == (32, "Too few.")


def test_the_wheel_holds_no_secret_and_its_version_follows_its_contents(tmp_path):
    pack = copied(PACK, tmp_path / "pack")
    plain = write_wheel(pack, tmp_path / "plain")
    for path in [*pack.solutions.rglob("*.py"), pack.root / "exercises" / "min.py"]:
        append(path, "# CANARY")
    write(pack.root, {"notes.py": "CANARY", "exercises/definitions/notes.txt": "CANARY"})
    wheel = write_wheel(pack, tmp_path / "canary")
    assert (wheel.name, wheel.read_bytes()) == (plain.name, plain.read_bytes())
    with zipfile.ZipFile(wheel) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"CANARY" not in content and b"torch.relu(a - b)" not in content

    append(pack.definitions[0], "# changed")
    assert write_wheel(pack, tmp_path / "changed").name != plain.name


def test_the_students_wheel_requires_nbgrader_only_for_the_exchange(tmp_path):
    wheel = zipfile.Path(write_wheel(PACK, tmp_path))
    about = next(part for part in wheel.iterdir() if part.name.endswith(".dist-info"))
    required = list(map(Requirement, metadata.PathDistribution(about).requires))

    def names(extra):
        return {r.name for r in required if not r.marker or r.marker.evaluate({"extra": extra})}

    assert "torch" in names("") and not names("") & {"nbgrader", "pytest", "sqlalchemy"}
    assert names("exchange") - names("") == {"nbgrader", "sqlalchemy"}
    (torch,) = (r.specifier for r in required if r.name == "torch")
    assert "2.2.2" in torch and "3.0" in torch


@pytest.mark.slow
def test_the_students_wheel_does_all_but_grade(tmp_path):
    run("riddles", "release", tmp_path)
    riddles = installed(*tmp_path.glob("*.whl"), tmp_path / "env", without=STAFF_ONLY)
    work = tmp_path / "work"
    run(riddles, "init", work, "--notebook")
    write(work, CLASSIC)
    assert (
        "75/100" in run(riddles, "check", "--html", tmp_path / "r.html", cwd=work, status=1).stdout
    )
    assert "Hint 1" in run(riddles, "hint", "min").stdout
    assert "relu" in run(riddles, "explain", "min", work).stdout
    assert "seed" in run(riddles, "train", "min", "--seeds", 1, "--steps", 20).stdout
    write(work, {"riddles.toml": 'course = "sample"'})
    said = run(riddles, "submit", work).stdout
    assert 'pip install "relu-riddles[exchange]"' in said and "Receipt" in said
    assert (work / "riddles-submission.zip").exists()
    assert "Install the full package" in run(riddles, "course", "report", work, status=2).stderr
    assert "students' wheel leaves them out" in run(riddles, "grade", work, status=2).stderr


@pytest.mark.slow
def test_the_full_wheel_grades_and_keeps_its_solutions_from_students(tmp_path):
    run("hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
    riddles = installed(*tmp_path.glob("*.whl"), tmp_path / "env")
    key = tmp_path / "env" / "share" / "relu-riddles" / "solutions" / "min.py"
    peeking = f"exec(open({str(key)!r}).read())\ndef build_min(): return Min()"
    work = write(tmp_path / "work", SOLVED | {"min.py": peeking})
    report = json.loads(run(riddles, "grade", work, "--json", cwd=tmp_path).stdout)
    assert key.exists() and report["score"] == 70
    assert "Permission denied" in " ".join(report["notes"])
