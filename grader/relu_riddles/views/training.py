"""`riddles train` in the terminal."""

from relu_riddles.lab.experiment import Experiment
from relu_riddles.model.pack import Pack
from relu_riddles.model.riddle import Riddle
from relu_riddles.views import terminal
from relu_riddles.views.tables import experiment_tables


def train_with_progress(pack: Pack, riddle: Riddle, seeds: int | None) -> Experiment:
    if riddle.training and riddle.training.spoils:
        terminal.console(stderr=True).print(
            f"Spoiler warning: what training finds gives away the answer to {riddle.id}. "
            "If you have not solved it yet, stop now with Ctrl-C (in Jupyter, the stop button).",
            style="yellow",
        )
    from relu_riddles.lab.training import run_experiment  # slow: the warning comes first

    with terminal.progress("Training") as advance:
        return run_experiment(pack, riddle, seeds, lambda share: advance(share, 1))


def print_experiment(experiment: Experiment) -> None:
    out = terminal.console()
    out.print(f"\n{experiment.setup}")
    for table in experiment_tables(experiment):
        terminal.print_table(*table)
    out.print(f"\n{experiment.summary}\n\n{experiment.lesson}")
