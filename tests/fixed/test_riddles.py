"""Riddles with a fixed architecture, as their authors and students meet them."""

import json
import re
import shutil
import sys
import textwrap
import zipfile

import msgspec
import numpy as np
import pytest
import torch
from torch import nn

from relu_riddles.authoring import RIGHT_SIGN, Case, Check, Claim, Riddle, integers
from relu_riddles.catalogue.pack import open_pack
from relu_riddles.fixed.traces import graph_of, kept_graph
from relu_riddles.model.blueprint import Blueprint, Tensors
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits, Settings
from relu_riddles.packs.handout import Handout
from relu_riddles.packs.verify import verify
from relu_riddles.packs.wheel import write_wheel
from relu_riddles.sandbox.child.numbers import numbers_of
from relu_riddles.sandbox.protocol import NO_CIRCUIT, NetworkReply, decode_reply
from relu_riddles.views.pages import report_page
from relu_riddles.views.prompt import Shell
from relu_riddles.views.terminal import print_report
from support import PACK, ROOT, graded, result, run, write
from support.architectures import LIBRARY

TENSORS = Tensors({"hidden.weight": (2, 1), "hidden.bias": (2,)}, constants=("mask",))
EXAMPLES = open_pack(ROOT / "examples" / "architectures")


@pytest.mark.parametrize(
    "weight",
    [
        [[0.1], [2]],
        ([torch.tensor(0.1)], [np.int64(2)]),
        [torch.tensor([0.1], requires_grad=True), np.array([2.0])],
        nn.Parameter(torch.tensor([[0.1], [2]], dtype=torch.float64)),
    ],
)
def test_numbers_are_stored_as_float32_and_the_rest_is_0(weight):
    assert numbers_of({"hidden.weight": weight, "mask": None}, TENSORS) == {
        "hidden.weight": [float(np.float32(0.1)), 2],
        "hidden.bias": [0, 0],
    }


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (None, "returned nothing (None)"),
        ({"hidden.weights": 1}, "Did you mean 'hidden.weight'?"),
        (nn.Linear(1, 2), "no tensor 'weight'. Did you mean 'hidden.weight'?"),
        ({"hidden.bias": [0, 0], "hidden.bia": 1}, "no tensor 'hidden.bia'. The names"),
        ({"hidden.weight": [1, 2]}, "has the shape (2,), and must have (2, 1)"),
        ({"hidden.weight": [[1], [2, 3]]}, "rows have the same length"),
        ({"hidden.bias": "12"}, "must be a tensor"),
        ({"hidden.bias": []}, "must be a tensor"),
        ({"hidden.bias": [0, float("nan")]}, "has nan at [1]"),
        ({"hidden.bias": [1e39, 0]}, "has 1e+39 at [0]"),
    ],
)
def test_a_wrong_name_shape_or_number_is_named(answer, words):
    with pytest.raises(Refusal) as refused:
        numbers_of(answer, TENSORS)
    assert words in (message := refused.value.finding.message)
    assert "finite" in message or "'hidden.weight' (2, 1), 'hidden.bias' (2,)" in message


@pytest.mark.parametrize("bias", [[0.0], [0.1, 0.0], [1e300, 0.0], None])
def test_a_reply_must_have_just_the_architectures_numbers(bias):
    def decoded(bias):
        weights = {"hidden.weight": [1.0, 2.0]} | ({"hidden.bias": bias} if bias else {})
        body = msgspec.json.encode(NetworkReply(NO_CIRCUIT, [], weights=weights))
        return decode_reply(body, Blueprint(0, tensors=TENSORS), Limits())

    assert decoded([0.5, 0.0]).weights["hidden.bias"] == [0.5, 0]
    with pytest.raises(Refusal, match="forged"):
        decoded(bias)


def from_the_stub(riddle, *lines):
    stub = Handout([riddle], Settings()).files(stubs=True, notebook=False)[riddle.filename]
    return {riddle.filename: re.sub("raise NotImplementedError.*", "\n    ".join(lines), stub)}


def test_only_the_numbers_of_a_module_count():
    riddle = LIBRARY.riddle("sigmoid_bump")
    own_forward = from_the_stub(
        riddle,
        "network = sigmoid_bump_network()",
        "network.forward = lambda x: ((x > 1) & (x < 2)).float()",
        "return network",
    )
    check = result(graded(own_forward, riddle.id, pack=LIBRARY), "sigmoid_bump.accuracy")
    assert (check.evidence, check.neurons) == ("refuted", None)
    assert "still random (hidden.weight, hidden.bias, out.weight, out.bias)" in check.message


def test_a_wrong_answer_to_each_riddle_is_shown_everywhere(capsys):
    pack = PACK.choose(riddle.id for riddle in LIBRARY.riddles if riddle.is_fixed)
    work = {riddle.filename: f"def {riddle.builder}(): return {{}}" for riddle in pack.riddles}
    report = graded(work, hidden=False, pack=pack)
    print_report(report, pack.riddles, Shell())
    shown, page = capsys.readouterr().out, report_page(report, pack.riddles, Shell())
    assert {check.evidence for check in report.checks} == {"refuted"}
    assert len(re.findall(r"explain \w+\s+--at", shown)) >= len(pack.riddles)
    assert all("<img" in section for section in page.split("<h2>")[1:])


def test_the_primer_says_which_riddles_the_rules_on_neurons_are_for():
    def primer(*riddles):
        return Handout(PACK.choose(riddles).riddles, Settings()).files(True, False)["RIDDLES.md"]

    assert "What is allowed" not in (text := primer("needle", "life"))
    assert "riddles play life" in text and "riddles given needle" in text
    assert "write the network yourself: `zigzag`." in (text := primer("life", "zigzag"))
    assert '"any"' not in text and "**ReLU only**" not in text


def test_a_transposed_matrix_is_named():
    source = (LIBRARY.solutions / "induction.py").read_text()
    turned = {"induction.py": source.replace("PREVIOUS.T @ TOKEN", "TOKEN.T @ PREVIOUS")}
    (check,) = graded(turned, "induction.accuracy", pack=LIBRARY).checks
    assert "'h1.v.weight' is transposed" in check.message


def test_the_examples_from_courses_verify():
    outcomes = verify(EXAMPLES, Settings())
    assert [(o.subject, *o.problems, *o.warnings) for o in outcomes] == [o[:1] for o in outcomes]
    assert sum("near miss" in o.subject and "refused" not in o.subject for o in outcomes) == 4


@pytest.mark.parametrize(
    "riddle", [*EXAMPLES.riddles, LIBRARY.riddle("brackets")], ids=lambda r: r.id
)
def test_the_stub_has_the_module_and_each_of_its_tensors(riddle):
    names = {}
    exec(from_the_stub(riddle, "return weights")[riddle.filename], names)
    weights = names[riddle.builder]()
    names[f"{riddle.id}_network"]().load_state_dict(weights)
    assert {name: x.shape for name, x in weights.items()} == graph_of(riddle).tensors


def test_the_primers_examples_are_true():
    handout = Handout([LIBRARY.riddle("induction")], Settings())
    text, names = handout.files(stubs=True, notebook=False)["RIDDLES.md"], {}
    assert re.findall(r"(?m)^## ([A-Z].*)", text) == ["Fixed architectures", "Attention"]
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    rows = re.findall(r"(?m)^\| \d \| \d \| [^|]* \| ([^|]*) \| ([\d.]+) \|$", text)
    pattern, results = names["pattern"].detach(), (names["pattern"] @ names["x"]).detach()
    assert len(rows) == 4
    for i, (shares, value) in enumerate(rows):
        assert np.allclose(pattern[i, : i + 1], json.loads(f"[{shares}]"), atol=0.006)
        assert abs(results[i] - float(value)) < 0.006
    first = {name: np.asarray(x) for name, x in names["build_distance_to_three"]().items()}
    assert (
        first["out.weight"] @ np.maximum(first["hidden.weight"] @ [1] + first["hidden.bias"], 0)
        == 2
    )


def pack_with(folder, architecture, case, tolerance="within(1)"):
    definition = f"""\
        from torch import nn
        from relu_riddles.authoring import *
        claim = lambda: Claim({case}, tolerance={tolerance})
        checks = [Check(name="accuracy", points=1, rule="Right.", claim=claim)]
        RIDDLE = Riddle(id="a", title="", statement="", checks=checks, architecture={architecture})
    """
    files = {"exercises/definitions/a.py": textwrap.dedent(definition), "solutions/a.py": ""}
    return open_pack(write(folder, files))


SMOOTH = "nn.Sequential(nn.Linear(1, 1), nn.Tanh())"
TOKENS = "nn.Embedding(4, 2)"


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (("nn.Sequential(nn.Linear(1, 1), nn.GELU())", "Case(reals(), target=0)"), "`gelu` in `1`"),
        ((SMOOTH, "Case(reals(0), target=0)"), "give each span both its ends"),
        ((TOKENS, "Case(sequences(4, 12), target=lambda t: [0, 0])"), "on 1,048,576 inputs"),
        (("nn.Conv2d(1, 1, 8)", "Case(grids(8, 8), target=len)"), "about 10^19 inputs"),
        (("nn.Conv2d(1, 1, 5, padding=2)", "Case(grids(6, 6, reach=0), target=len)"), "too large"),
        ((TOKENS, "Case(sequences(4, 2), target=lambda t: [0] * 3)"), "gives 3 labels"),
        ((TOKENS, "Case(sequences(4, 2), target=lambda t: t[1])", "WINS"), "target((0,)) raises"),
        ((TOKENS, "Case(sequences(4, 2), target=max)", "WINS"), "only 2 classes"),
        ((TOKENS, "Case(sequences(4, 2), target=lambda t: None)"), "judges no output"),
        ((TOKENS, "Case(sequences(5, 2), target=max)", "WINS"), "IndexError"),
        ((SMOOTH, "Case(reals(0, 1), target=[0, 0])"), "has 2 targets"),
    ],
)
def test_verify_refuses_what_could_not_be_decided(tmp_path, parts, words):
    (outcome,) = verify(pack_with(tmp_path, *parts), Settings())
    assert words in outcome.problems[0]


def test_verify_holds_the_domain_to_the_courses_limit():
    (outcome,) = verify(PACK.choose(["induction"]), Settings(limits=Limits(proof_steps=10**5)))
    assert "too large: a proof would take" in outcome.problems[0]


def test_settings_that_do_not_apply_are_refused():
    def riddle(check, **more):
        claim = Claim(Case(integers(0, 1), target=1), tolerance=RIGHT_SIGN)
        checks = [Check(name="a", points=1, rule="", claim=lambda: claim, **check)]
        return Riddle(id="a", title="", statement="", inputs=["x"], checks=checks, **more)

    with pytest.raises(ValueError, match="settles the neurons"):
        riddle({"budget": 1}, architecture=nn.Linear(1, 1))
    with pytest.raises(ValueError, match="need a riddle with an `architecture`"):
        riddle({"weights": 1}, units=["kinks"])
    with pytest.raises(ValueError, match="units without the sigmoid"):
        riddle({})


def test_a_free_form_riddle_may_have_a_python_target_and_winners(tmp_path):
    definition = """\
        from relu_riddles.authoring import *
        digits = Case(*[integers(0, 9)] * 2, target=lambda a, b: None if a == b else int(b > a))
        checks = [Check(name="all", points=1, rule="", claim=lambda: Claim(digits, tolerance=WINS))]
        RIDDLE = Riddle(
            id="larger", title="", statement="", checks=checks, units=["kinks"],
            inputs=["a", "b"], outputs=["first", "second"],
        )
    """
    files = {"exercises/definitions/a.py": textwrap.dedent(definition), "solutions/a.py": ""}
    pack = open_pack(write(tmp_path, files))

    def message(module):
        work = {"larger.py": f"from torch import nn\ndef build_larger(): return {module}"}
        report = graded(work, pack=pack)
        return [report.checks[0].message, *report.notes]

    assert message("nn.Identity()") == ["Proved."]
    (said,) = message("nn.Hardtanh(-1, 8)")
    assert re.match(r"At a = [89], b = [89], output \d \(`\w+`\) must be the largest", said)


def test_a_kept_graph_serves_only_the_definition_that_it_was_made_from(tmp_path):
    definitions = tmp_path / "exercises" / "definitions"
    definitions.mkdir(parents=True)
    for path in (LIBRARY.root / "exercises" / "definitions").glob("*_sigmoid_bump.*"):
        shutil.copy(path, definitions)
    (path,) = definitions.glob("*.py")
    text = path.read_text("utf-8")
    path.write_text(text, "utf-8", newline="\r\n")
    assert kept_graph(open_pack(tmp_path).riddles[0])
    path.write_text(text.replace("(1, 2)", "(1, 3)").replace("(2, 1)", "(3, 1)"), "utf-8")
    assert graph_of(open_pack(tmp_path).riddles[0]).tensors["hidden.bias"] == (3,)


def test_the_wheel_and_a_copied_pack_carry_the_graphs(tmp_path):
    pack = PACK.choose(["life"])
    with zipfile.ZipFile(write_wheel(pack, tmp_path)) as wheel:
        assert (
            sum(name.endswith(("001_life.json", "_induction.json")) for name in wheel.namelist())
            == 2
        )
    copied = open_pack(write(tmp_path / "copy", pack.graded_files()), ["life"])
    assert kept_graph(copied.riddles[0]) and copied.riddles[0].definition.is_relative_to(tmp_path)


def test_init_and_hint_load_neither_torch_nor_numpy(tmp_path):
    code = """if True:
        import sys
        from relu_riddles.cli import main
        for command in (["init", "work", "--riddle", "induction"], ["hint", "brackets"]):
            main(command, standalone_mode=False)
        print(sorted({"torch", "numpy"} & sys.modules.keys()))
    """
    assert run(sys.executable, "-c", code, cwd=tmp_path).stdout.endswith("[]\n")
    assert '"h2.q.bias": torch.zeros(3),' in (tmp_path / "work" / "induction.py").read_text("utf-8")


def test_the_example_in_the_docs_is_proved(tmp_path):
    text = (ROOT / "docs" / "fixed.md").read_text("utf-8")
    definition, answer = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    files = {"exercises/definitions/seen.py": definition, "solutions/seen.py": answer}
    (check,) = graded({"seen.py": answer}, pack=open_pack(write(tmp_path, files))).checks
    assert (check.status, check.evidence) == ("passed", "proved")
