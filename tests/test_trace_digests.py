"""Search and retry traces are pinned. After a change that is meant, run this file to pin them anew."""

import tomllib
from pathlib import Path

import pytest

import reasoning_core as rc
from reasoning_core.contract.reproducible import styles_digest
from reasoning_core.contract.styles import works_by_trial
from reasoning_core.core.task import Task
from reasoning_core.registry import get_task

PINS = Path(__file__).with_name("trace_digests.toml")
HEADER = "# Digests of some search and retry rows. `python tests/test_trace_digests.py` writes this file.\n"


@pytest.mark.parametrize("task", rc.list_tasks())
def test_search_and_retry_traces_are_as_pinned(task):
    pinned = tomllib.loads(PINS.read_text()).get(task)
    assert styles_digest(get_task(task)) == pinned, "if that is meant, run: python tests/test_trace_digests.py"


def test_only_elimination_and_tables_search_without_trial():
    """A task that drops its `fails` marks would escape the check that its searches hold failed tries."""
    tasks = {name: get_task(name) for name in rc.list_tasks()}
    searching = [name for name, task in tasks.items() if type(task).search is not Task.search]
    assert {name for name in searching if not works_by_trial(tasks[name])} == {"equation_system", "diff_prediction"}


if __name__ == "__main__":
    PINS.write_text(HEADER + "".join(f'{task} = "{styles_digest(get_task(task))}"\n' for task in rc.list_tasks()))
