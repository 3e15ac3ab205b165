import re

import pytest

from relu_riddles.views.pages import report_page
from relu_riddles.views.prompt import Shell
from support import CLASSIC, PACK, STUBS, graded, min_answer

HUGE = "return nn.Sequential(nn.Linear(2, 64), nn.ReLU(), nn.Linear(64, 1))"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "pictures"),
    [
        (CLASSIC, 12),
        (STUBS, 3),
        ({"min.py": min_answer(builder=HUGE)}, 6),
        ({"min.py": min_answer("(a.double() * 1e300).relu() * 1e300")}, 6),
        ({"min.py": min_answer(builder="print('<script>'); raise ValueError('<script>')")}, 3),
    ],
)
def test_a_page_is_self_contained_whatever_the_network(files, pictures):
    page = report_page(graded(files, hidden=False), PACK.riddles, Shell())
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * pictures
    assert page.count("<script") == ("<riddle-explorer data" in page)
