"""Read a network back, and race gradient descent."""

from pathlib import Path

import click

from relu_riddles.cli import options
from relu_riddles.cli.common import save, say, say_json, start_loading_torch


@click.command()
@click.argument("riddle_id", metavar="ID")
@click.argument("path", type=options.EXISTING, default=".")
@options.pack
def explain(riddle_id: str, path: Path) -> None:
    """Read your network back as a formula."""
    start_loading_torch()
    from relu_riddles.common.text import assignments
    from relu_riddles.lab.explaining import explanation
    from relu_riddles.student.self_check import read_own_files, self_check, self_check_config

    pack = options.chosen_pack()
    riddle = pack.riddle(riddle_id)
    config = self_check_config(path, pack, (riddle.check_id(riddle.checks[0]),))
    report = self_check(read_own_files(path, config.settings.limits), config)
    formula = explanation(report, riddle)
    call = f"{riddle.builder}({assignments(riddle.parameters)})"
    say(f"{call}, from {report.attempts[riddle.id].file}:", "", formula)


@click.command()
@click.argument("riddle_id", metavar="ID")
@click.option("--seeds", type=click.IntRange(1, 1000), metavar="N", help="How many runs to make.")
@options.json
@options.html
@options.pack
def train(riddle_id: str, seeds: int | None, as_json: bool, html: Path | None) -> None:
    """Run gradient descent on a riddle. It can give the answer away."""
    start_loading_torch()
    from relu_riddles.views.training import print_experiment, train_with_progress

    pack = options.chosen_pack()
    experiment = train_with_progress(pack, pack.riddle(riddle_id), seeds)
    if as_json:
        say_json(experiment.published())
    else:
        print_experiment(experiment)
    if html:
        from relu_riddles.views.pages import experiment_page

        save(html, experiment_page(experiment))
