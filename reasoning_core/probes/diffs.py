"""Probes of the diff tasks: answers that are made without aligning the versions or placing the hunks."""

from reasoning_core.core.probes import Probe, Probes
from reasoning_core.tasks.diffs.alignment import minimal_changes
from reasoning_core.tasks.diffs.diff_patching import copies
from reasoning_core.tasks.diffs.diff_prediction import CONTEXT, lazy_changes
from reasoning_core.tasks.diffs.patching_steps import Series
from reasoning_core.tasks.diffs.prediction_steps import Versions
from reasoning_core.tasks.diffs.unified import write_diff


def _lazy_diff(how: str) -> Probe[Versions]:
    return lambda file: write_diff(file.name, file.old, file.new, lazy_changes(file.old, file.new)[how], CONTEXT)[0]


def _backwards(file: Versions) -> str:
    return write_diff(file.name, file.new, file.old, minimal_changes(file.new, file.old), CONTEXT)[0]


def _copied(how: str) -> Probe[Series]:
    return lambda problem: "\n".join(copies(problem)[how])


_LAZY = ("rewrite everything", "rewrite all between the first and last difference", "compare lines of the same number")
_COPIES = ("the unchanged file", "the added lines at the end", "the new side of the last patch")

DIFF_PREDICTION = Probes[Versions](
    fingerprints={
        **{how: _lazy_diff(how) for how in _LAZY},
        "the diff backwards": _backwards,
        "context only": lambda problem: f"@@ -1,1 +1,1 @@\n {problem.old[0]}",
        "the new version": lambda problem: "\n".join(problem.new),
    }
)
DIFF_PATCHING = Probes[Series](
    fingerprints={**{how: _copied(how) for how in _COPIES}, "the patch": lambda problem: problem.patches[-1]}
)
