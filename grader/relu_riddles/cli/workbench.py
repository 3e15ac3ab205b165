"""Look inside a network: follow an input, move its weights, or let gradient descent set them."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from relu_riddles.cli import options
from relu_riddles.cli.common import save, say, say_aside, say_json, start_loading_torch
from relu_riddles.common.errors import InputError


@click.command()
@click.argument("riddle_id", metavar="ID")
@click.argument("path", type=options.ANY_PATH, default=".")
@click.option("--at", metavar="X[,Y...]", help="Follow this input through every neuron.")
@options.arguments
@options.pack
def explain(riddle_id: str, path: Path, at: str | None, arguments: tuple[str, ...]) -> None:
    """Show your network as a formula, or follow one input through it.

    For a cell, --at takes the inputs of all calls, one call after the other.
    """
    if not path.exists():
        tip = " Write the numbers of --at with no spaces, as in --at=-3,4." if at else ""
        raise InputError(f"{path} does not exist.{tip}")
    start_loading_torch()
    from relu_riddles.common.text import assignments
    from relu_riddles.lab.explaining import explanation
    from relu_riddles.student.replay import read_arguments, replaying
    from relu_riddles.student.self_check import read_own_files, self_check, self_check_config

    pack = options.chosen_pack()
    riddle = pack.riddle(riddle_id)
    config = replace(self_check_config(path, pack, (riddle.id,)), on_slow_call=say_aside)
    config = replaying(config, read_arguments(arguments))
    report = self_check(read_own_files(path, config.settings.limits), config)
    text = explanation(report, riddle, at)
    call = f"{riddle.builder}({assignments({**riddle.parameters, **config.replay})})"
    say(f"{call}, from {report.attempts[riddle.id].file}:", "", text)


@click.command()
@click.argument("riddle_id", metavar="ID")
@click.option("--student", required=True, metavar="ID", help="Your student id.")
@click.option("--at", metavar="X[,Y...]", help="Follow this input through every neuron.")
@options.html
@options.pack
def given(riddle_id: str, student: str, at: str | None, html: Path | None) -> None:
    """Show the network that a riddle gives to you."""
    from relu_riddles.lab.explaining import way_through
    from relu_riddles.student.own_variant import network_of
    from relu_riddles.views.given import given_page, weight_tables
    from relu_riddles.views.terminal import print_table

    riddle = options.chosen_pack().riddle(riddle_id)
    riddle = riddle.with_given(network_of(riddle.id, student, options.chosen_pack))
    if at:
        say(way_through(riddle, at))
    else:
        for table in weight_tables(riddle):
            print_table(*table)
    if html:
        save(html, given_page(riddle, student))
    elif not at:
        say("", "For a picture, add --html FILE. To follow an input, add --at.")


@click.command()
@click.argument("riddle_id", metavar="ID")
@click.option(
    "--html",
    type=options.OUTPUT,
    metavar="FILE",
    help="Write the page to this file, and do not open it.",
)
@options.pack
def play(riddle_id: str, html: Path | None) -> None:
    """Build a network with sliders, on a page that works offline."""
    import webbrowser

    from relu_riddles.views.explorer import play_page

    riddle = options.chosen_pack().riddle(riddle_id)
    page = html or Path(f"play-{riddle.id}.html")
    save(page, play_page(riddle))
    if html or not (sys.stdout.isatty() and webbrowser.open(page.resolve().as_uri())):
        say("Open that file in your browser.")


@click.command()
@click.argument("riddle_id", metavar="ID")
@click.option("--seeds", type=int, metavar="N", help="How many runs to make.")
@click.option("--width", type=int, metavar="N", help="How many ReLUs each hidden layer has.")
@click.option("--steps", type=int, metavar="N", help="How many steps of training a run takes.")
@options.json
@options.html
@options.pack
def train(
    riddle_id: str,
    seeds: int | None,
    width: int | None,
    steps: int | None,
    as_json: bool,
    html: Path | None,
) -> None:
    """Let gradient descent try a riddle. This can reveal the answer."""
    start_loading_torch()
    from relu_riddles.lab.experiment import training_plan
    from relu_riddles.views.training import print_experiment, train_with_progress

    pack = options.chosen_pack()
    riddle = pack.riddle(riddle_id)
    experiment = train_with_progress(pack, riddle, training_plan(riddle, seeds, width, steps))
    if as_json:
        say_json(experiment.published())
    else:
        print_experiment(experiment)
    if html:
        from relu_riddles.views.pages import experiment_page

        save(html, experiment_page(experiment))
