"""`riddles train` in the terminal."""

from relu_riddles.catalogue.pack import Pack
from relu_riddles.lab.experiment import Experiment
from relu_riddles.model.riddle import Riddle, Training
from relu_riddles.views import terminal
from relu_riddles.views.tables import experiment_tables


def train_with_progress(pack: Pack, riddle: Riddle, plan: Training) -> Experiment:
    if plan.spoils:
        terminal.console(stderr=True).print(
            f"Spoiler warning: what training finds gives away the answer to {riddle.id}. "
            "If you have not solved it yet, stop now with Ctrl-C (in Jupyter, the stop button).",
            style="yellow",
        )
    from relu_riddles.lab.training import run_experiment  # slow: the warning comes first

    with terminal.progress("Training") as advance:
        return run_experiment(pack, riddle, plan, lambda share: advance(share, 1))


def print_experiment(experiment: Experiment) -> None:
    out = terminal.console()
    out.print(f"\n{experiment.summary}", style="bold")
    out.print(experiment.setup)
    for table in experiment_tables(experiment):
        headers = [header.replace("example", "") for header in table.headers]
        terminal.print_table(table.title, headers, table.lines)
    if experiment.lesson:
        out.print(f"\n{experiment.lesson}")
