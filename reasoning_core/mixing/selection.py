"""Choose tasks by name, by pattern or by family."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.registry import FAMILIES, is_task, list_tasks

Names = str | Iterable[str]
_LONGEST_PATTERN = 100


def is_group(name: str) -> bool:
    return not is_task(name) and ("*" in name or name in FAMILIES.values())


def tasks_named(name: str) -> list[str]:
    """A task, the tasks that match a pattern such as `graph_*`, or those of a family such as `logic`."""
    if not isinstance(name, str) or len(name) > _LONGEST_PATTERN:
        raise InputError(f"a task is named by a short text such as 'graph_*', not {repr(name)[:40]}")
    name = name.strip().lower()
    if is_task(name):
        return [name]
    if found := [task for task in list_tasks() if FAMILIES.get(task) == name or fnmatchcase(task, name)]:
        return found
    raise unknown_name("task, family or pattern", name, [*list_tasks(), *FAMILIES.values()])


def select_tasks(names: Names) -> tuple[str, ...]:
    """The tasks that any of `names` stands for, each once, in the order of `list_tasks`."""
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    chosen = {task for name in listed for task in tasks_named(name)}
    return tuple(task for task in list_tasks() if task in chosen)
