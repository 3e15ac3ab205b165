"""Answers for the tests of the views and of `explain`, and a quick way to judge one network."""

from dataclasses import replace

from relu_riddles.views.explorer import SCRIPTS, explorer_of
from relu_riddles.views.html import render
from support import IMPORTS, PACK, config, graded_with

EVERY = PACK.choose(offer.riddle.id for offer in PACK.on_offer)


def self_checked(riddle, source, arguments=None):
    """The checks of one network: that for these arguments, or for the defaults."""
    chosen = replace(config((riddle.id,), EVERY), replay=arguments or riddle.parameters)
    return graded_with({riddle.filename: source}, chosen, hidden=False)


def explorer_page(scene):
    """An explorer alone, without a report's pictures, which take long to draw."""
    values = {"riddle": scene.riddle, "explorer": explorer_of(scene, in_notebook=False)}
    return render("play.html", SCRIPTS, title="", inline=False, **values)


def triangle(third):
    return f"""{IMPORTS}
def build_in_triangle():
    class Net(nn.Module):
        def forward(self, p):
            x, y = p[:, 0], p[:, 1]
            sides = (x >= 0).float() + (y >= 0).float() + (1 - x / 4 - {third} >= 0).float()
            return (sides >= 3).float()
    return Net()"""
