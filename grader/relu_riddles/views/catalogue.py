"""`riddles list`: the riddles on offer."""

from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.text import number
from relu_riddles.model.riddle import Riddle
from relu_riddles.views import terminal


def print_catalogue(pack: Pack) -> None:
    others = [offer.riddle for offer in pack.on_offer[len(pack.own) :]]
    for title, riddles in (("With no --riddle, you get", pack.riddles), ("Also on offer", others)):
        terminal.print_table(title, ["id", "task", "uses", "points"], map(_row, riddles))
    example = " ".join(f"--riddle {offer.riddle.id}" for offer in pack.on_offer[2:4])
    terminal.console().print(f"\nTo choose: riddles init my-riddles {example}", soft_wrap=True)


def _row(riddle: Riddle) -> list[str]:
    uses = ["a fixed architecture"] if riddle.is_fixed else list(riddle.units)
    uses = ["a given network"] if riddle.given else uses
    uses += ["a cell"] * riddle.is_cell
    points = number(sum(check.points for check in riddle.checks))
    return [riddle.id, riddle.title, ", ".join(uses), points]
