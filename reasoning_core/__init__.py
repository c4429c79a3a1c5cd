"""Procedural reasoning data with solver-verified answers and step-checked traces."""

from typing import TYPE_CHECKING, Any

from reasoning_core.core.claims import Claim, ClaimReport
from reasoning_core.core.errors import GenerationError, InputError, ReasoningCoreError
from reasoning_core.core.grader import Grade
from reasoning_core.core.trace_check import StepReport, TraceReport
from reasoning_core.core.version import VERSION as __version__
from reasoning_core.generation import generate, regenerate
from reasoning_core.grading import check_claims, check_trace, grade, score_answer, search_trace, step_format
from reasoning_core.registry import list_tasks, list_variants
from reasoning_core.registry import load as _load
from reasoning_core.rewarding import RewardParts, reward, reward_parts

if TYPE_CHECKING:
    from reasoning_core.hf.loading import load_dataset
    from reasoning_core.hf.packing import pack
    from reasoning_core.hf.streams import mix, mix_into
    from reasoning_core.integrations.curriculum import Curriculum
    from reasoning_core.tasks.causal.user_problems import from_bif
    from reasoning_core.tasks.planning.user_problems import from_pddl
    from reasoning_core.tasks.rules.user_problems import from_rules
    from reasoning_core.tasks.theorems.user_problems import from_tptp

# These import heavy libraries, which a grader in an RL worker must not pay for.
_LAZY = {
    "Curriculum": "integrations.curriculum",
    "from_bif": "tasks.causal.user_problems",
    "from_pddl": "tasks.planning.user_problems",
    "from_rules": "tasks.rules.user_problems",
    "from_tptp": "tasks.theorems.user_problems",
    "load_dataset": "hf.loading",
    "mix": "hf.streams",
    "mix_into": "hf.streams",
    "pack": "hf.packing",
}

__all__ = [
    "Claim",
    "ClaimReport",
    "Curriculum",
    "GenerationError",
    "Grade",
    "InputError",
    "ReasoningCoreError",
    "RewardParts",
    "StepReport",
    "TraceReport",
    "__version__",
    "check_claims",
    "check_trace",
    "from_bif",
    "from_pddl",
    "from_rules",
    "from_tptp",
    "generate",
    "grade",
    "list_tasks",
    "list_variants",
    "load_dataset",
    "mix",
    "mix_into",
    "pack",
    "regenerate",
    "reward",
    "reward_parts",
    "score_answer",
    "search_trace",
    "step_format",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _load(f"{__name__}.{_LAZY[name]}:{name}")
