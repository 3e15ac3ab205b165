"""Check again whenever work is saved, and only the riddles that the change can affect."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

import watchfiles

from relu_riddles.grading.entry import Entry
from relu_riddles.grading.own_work import own_entry
from relu_riddles.grading.rules import Rules
from relu_riddles.grading.scoring import grade
from relu_riddles.report import Report
from relu_riddles.submission.answers import Answer


def watch(path: Path, rules: Rules) -> Iterator[tuple[Report, list[str]]]:
    """The whole report after each change, with the ids of the riddles that were checked anew."""
    riddles = [riddle.id for riddle in rules.pack.riddles if rules.includes(riddle.id)]
    seen: dict[str, object] = {}
    latest: dict[str, Report] = {}
    # The first timeout starts the first check. By then the watcher is up, so no save is missed.
    events = watchfiles.watch(
        path if path.is_dir() else path.parent,
        debounce=200,
        step=20,
        rust_timeout=100,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for changes in events:
        if seen and not changes:
            continue
        entry = own_entry(path, rules)
        now = {riddle: _inputs(entry, riddle) for riddle in riddles}
        changed = [riddle for riddle in riddles if now[riddle] != seen.get(riddle)]
        seen = now
        for riddle in changed:
            (latest[riddle],) = grade(replace(rules, only=(riddle,)), [replace(entry, notes=[])])
        if changed:
            yield _joined(entry, [latest[riddle] for riddle in riddles]), changed


def _inputs(entry: Entry, riddle: str) -> object:
    """The answer, and the files that it names, directly or through one another."""
    answer = entry.answers[riddle]
    if not isinstance(answer, Answer):
        return answer
    used: dict[str, bytes] = {}
    texts = [answer.source.encode()]
    while texts:
        text = texts.pop()
        for name, content in entry.files.items():
            path = PurePosixPath(name)
            # A module is imported by its stem or its folder, and data is opened by its name.
            module = path.parent.name if path.stem == "__init__" else path.stem
            mention = (module if path.suffix == ".py" else path.name).encode()
            if name not in used and name != answer.file and _mentions(text, mention, path.suffix):
                used[name] = content
                texts += [content] if path.suffix == ".py" else []
    return answer, used


def _mentions(text: bytes, word: bytes, suffix: str) -> bool:
    if suffix == ".py":
        return any(word in line for line in text.splitlines() if b"import" in line)
    return suffix not in (".md", ".html", ".ipynb") or word in text


def _joined(entry: Entry, parts: list[Report]) -> Report:
    return Report(
        entry.name,
        parts[0].confined,
        [check for part in parts for check in part.checks],
        [*entry.notes, *(note for part in parts for note in part.notes)],
        {riddle: work for part in parts for riddle, work in part.work.items()},
    )
