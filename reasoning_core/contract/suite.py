"""All checks, by name."""

from collections.abc import Callable, Iterator

from reasoning_core.contract.auditing import check_audited, check_damage
from reasoning_core.contract.distribution import (
    check_difficulty,
    check_keys,
    check_splits,
    check_structures,
    check_variety,
)
from reasoning_core.contract.replies import check_replies
from reasoning_core.contract.reproducible import check_reproducible
from reasoning_core.contract.shortcuts import check_shortcuts, check_weak_solvers
from reasoning_core.contract.styles import check_styles
from reasoning_core.contract.traces import check_traces
from reasoning_core.contract.trial import Finding, Trial
from reasoning_core.contract.wordings import check_variants, check_wordings

CHECKS: dict[str, Callable[[Trial], Iterator[Finding]]] = {
    "reproducible": check_reproducible,
    "shortcuts": check_shortcuts,
    "weak_solvers": check_weak_solvers,
    "variants": check_variants,
    "difficulty": check_difficulty,
    "variety": check_variety,
    "structures": check_structures,
    "wordings": check_wordings,
    "splits": check_splits,
    "keys": check_keys,
    "audited": check_audited,
    "damage": check_damage,
    "traces": check_traces,
    "styles": check_styles,
    "replies": check_replies,
}
