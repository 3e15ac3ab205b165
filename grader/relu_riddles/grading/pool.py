"""Grade many submissions on a `concurrent.futures` executor."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

from relu_riddles.sandbox.launcher import shared_launcher

if TYPE_CHECKING:
    from relu_riddles.grading.rules import Rules
    from relu_riddles.report import Report

_BATCH = 20  # submissions that share the cost of one pytest session


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grade_batch(rules: "Rules", paths: Sequence[Path]) -> "list[Report]":
    """The unit of work. It and its arguments can be pickled, so any executor can run it."""
    # Imported here, so that a worker's fork server is loading torch in the meantime.
    from relu_riddles.grading.entry import read_entry
    from relu_riddles.grading.scoring import grade

    rules.require_guards()
    return grade(rules, (read_entry(path, rules) for path in paths))


class Graders:
    """Worker processes, each with a fork server of its own. They start on first use."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self._executor: Executor | None = None
        self._workers: set[multiprocessing.process.BaseProcess] = set()

    def __enter__(self) -> "Graders":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._stop(at_once=kind is not None)

    def start(self) -> Executor:
        if self._executor is None:
            # A spawned interpreter would import from the working folder, which may be a student's.
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            others = set(multiprocessing.active_children())
            self._executor = ProcessPoolExecutor(self.jobs, context, _prepare_worker)
            self._executor.submit(int)  # the first task starts the workers
            self._workers = set(multiprocessing.active_children()) - others
        return self._executor

    def grade(self, rules: "Rules", paths: Sequence[Path]) -> "Iterator[Report]":
        """A report for each path, in order."""
        done = 0
        while done < len(paths):
            try:
                for batch in self.start().map(
                    grade_batch, repeat(rules), self._batches(paths[done:])
                ):
                    done += len(batch)
                    yield from batch
            except BrokenExecutor:
                self._stop(at_once=True)
                for path in paths[done : done + _BATCH * self.jobs]:
                    done += 1
                    yield self._grade_alone(rules, path)

    def _batches(self, paths: Sequence[Path]) -> Iterator[Sequence[Path]]:
        """They shrink toward the end, so that the workers finish together."""
        start = 0
        while left := len(paths) - start:
            size = max(1, min(_BATCH, left // (2 * self.jobs)))
            yield paths[start : start + size]
            start += size

    def _grade_alone(self, rules: "Rules", path: Path) -> "Report":
        """A worker has died. Only the submission that kills one again is marked."""
        from relu_riddles.grading.entry import fault, name_of, without_answers
        from relu_riddles.grading.scoring import grade
        from relu_riddles.submission.answers import NoAnswer

        try:
            return self.start().submit(grade_batch, rules, [path]).result()[0]
        except BrokenExecutor:
            self._stop(at_once=True)
            lost = NoAnswer("error", fault("the process that graded it died"))
            return grade(rules, [without_answers(name_of(path), lost, rules)])[0]

    def _stop(self, at_once: bool) -> None:
        if executor := self._executor:
            self._executor = None
            for worker in self._workers if at_once else ():
                worker.kill()
            executor.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    shared_launcher()
    gc.freeze()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
