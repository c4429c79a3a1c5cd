"""Audit the diff tasks with `git apply`, and minimality with the textbook table of edit costs."""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reasoning_core.audit.phrasebook import Phrasebook, Reading
from reasoning_core.core.errors import InputError, Undecided, Unreadable

TIME_LIMIT = 60

_BOOK = Phrasebook.from_file("diffs")
_HEADER = re.compile(r"^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@.*\n", re.MULTILINE)
_FILE_HEADERS = re.compile(r"(?:(?:diff|index|---|\+\+\+) .*\n)*")


class Line(NamedTuple):
    text: str
    first_number: int | None
    """None is for a line that a patch added."""


class Best(NamedTuple):
    changed: int
    """The fewest lines that a diff removes and adds."""
    removed_sum: int
    """The least sum of the removed lines' numbers, among the diffs that change so few."""


def diff_prediction(prompt: str, answer: str) -> bool:
    reading = _BOOK.read(prompt)
    old, new = _file(reading, "old"), _file(reading, "new")
    if reading.every("least_removed_sum"):
        _require(reading, "old", "new", "margin", "least_removed_sum")
        return answer == str(_best(old, new).removed_sum)
    _require(reading, "old", "new", "margin", "headers", "marks", "diff", "minimal")
    patched = _patched(old, [answer + "\n"])
    if patched is None or [line.text for line in patched] != new:
        return False
    kept = sum(line.first_number is not None for line in patched)
    return len(old) + len(new) - 2 * kept == _best(old, new).changed


def diff_patching(prompt: str, answer: str) -> bool:
    reading = _BOOK.read(prompt)
    patches, question = reading.every("patch"), reading.one("file", "position")
    order = "apply_one" if len(patches) == 1 else "apply_in_order"
    _require(reading, "original", "patch", "margin", "headers", "marks", order, question.meaning)
    if any(patch["number"] != str(number) for number, patch in enumerate(patches, 1)):
        raise Unreadable("the patches are not numbered in order")
    patched = _patched(_file(reading, "original"), [patch["hunks"].lstrip("\n") + "\n" for patch in patches])
    if patched is None:
        raise Unreadable("the patches do not apply")
    if question.meaning == "file":
        return answer.split("\n") == [line.text for line in patched]
    asked = int(question.slots["number"])
    return answer in [str(number) for number, line in enumerate(patched, 1) if line.first_number == asked]


def _require(reading: Reading, *facts: str) -> None:
    """Refuse a prompt that does not say just these things."""
    said = {fact for sentence in reading for fact in sentence.meaning.split("-")} - {"setting", "aside"}
    if odd := said ^ set(facts):
        raise Unreadable(f"the prompt lacks, or has no use for: {', '.join(sorted(odd))}")


def _file(reading: Reading, version: str) -> list[str]:
    shown = [line.partition(" |") for line in reading.one(version).slots["listing"].split("\n")[1:]]
    if any(label != str(number) for number, (label, _, _) in enumerate(shown, 1)):
        raise Unreadable(f"the {version} file's lines are not numbered in order")
    return [text.removeprefix(" ") for _, _, text in shown]


def _patched(old: list[str], diffs: list[str]) -> list[Line] | None:
    """What the diffs, in turn, make of `old`. None unless every header is exact and git gets the same text."""
    lines, for_git = [Line(text, number) for number, text in enumerate(old, 1)], ""
    for diff in diffs:
        first = _HEADER.search(diff)
        if first is None or not _FILE_HEADERS.fullmatch(diff, 0, first.start()):
            return None
        hunks = diff[first.start() :]
        if (replayed := _replayed(lines, hunks)) is None:
            return None
        lines, for_git = replayed, f"{for_git}--- a/file\n+++ b/file\n{hunks}"
    return lines if _git_apply(old, for_git) == [line.text for line in lines] else None


def _replayed(old: list[Line], hunks: str) -> list[Line] | None:
    """Put each hunk exactly where its header says. git forgives wrong numbers, and does not tell where a line went."""
    parts, done = _HEADER.split(hunks)[1:], 0
    new: list[Line] = []
    for at in range(0, len(parts), 5):
        old_first, old_count, new_first, new_count = (int(number or 1) for number in parts[at : at + 4])
        body = parts[at + 4].split("\n")[:-1]
        start = old_first - (old_count > 0)
        if start < done or start + old_count > len(old) or not all(line.startswith((" ", "+", "-")) for line in body):
            return None
        new += old[done:start]
        done = start + old_count
        if [line[1:] for line in body if line[0] != "+"] != [line.text for line in old[start:done]]:
            return None
        if sum(line[0] != "-" for line in body) != new_count or new_first - (new_count > 0) != len(new):
            return None
        covered = iter(old[start:done])
        for line in body:
            traced = Line(line[1:], None) if line[0] == "+" else next(covered)
            if line[0] != "-":
                new.append(traced)
    return new + old[done:]


def _git_apply(old: list[str], patches: str) -> list[str] | None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "file")
        path.write_bytes(("\n".join(old) + "\n").encode(errors="replace"))
        # No repository around the folder, and none of the user's settings, may change the result.
        settings = {"GIT_DIR": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        try:
            run = subprocess.run(
                ["git", "apply", "--unidiff-zero", "--whitespace=nowarn"],
                input=patches.encode(errors="replace"),
                cwd=folder,
                env={"PATH": os.environ.get("PATH", os.defpath), **settings},
                capture_output=True,
                timeout=TIME_LIMIT,
            )
        except FileNotFoundError:
            raise InputError("auditing the diff tasks needs git, which is not installed") from None
        except subprocess.TimeoutExpired:
            raise Undecided(f"git apply ran for over {TIME_LIMIT} seconds") from None
        return path.read_bytes().decode().split("\n")[:-1] if run.returncode == 0 else None


def _best(old: list[str], new: list[str]) -> Best:
    # A change costs more than all line numbers together, so their sum only breaks ties.
    change = len(old) ** 2 + 1
    row = [change * added for added in range(len(new) + 1)]
    for number, line in enumerate(old, 1):
        above, row = row, [row[0] + change + number]
        for j, other in enumerate(new):
            edited = min(above[j + 1] + change + number, row[j] + change)
            row.append(min(edited, above[j]) if line == other else edited)
    return Best(*divmod(row[-1], change))
