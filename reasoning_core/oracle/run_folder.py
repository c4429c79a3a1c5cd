"""The output folders of `refine` and `verify-traces`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reasoning_core.core.files import has_keys, json_text, opens_with
from reasoning_core.core.outputs import SETTINGS, Layout, Output, claimed, refuse_other_settings
from reasoning_core.core.rng import stable_hash
from reasoning_core.models.cache import CACHE, is_cache
from reasoning_core.models.questions import Question

_STAGES = "iteration-*/stage-*"


def _of_a_run(folder: Path, name: str) -> bool:
    return is_cache(folder / name) if name == CACHE else has_keys(folder / SETTINGS, "questions", "demonstrations")


def _of_verified_traces(folder: Path, name: str) -> bool:
    if name == CACHE:
        return is_cache(folder / name)
    return (folder / "verdicts.jsonl").exists() and opens_with(folder / "coverage.json", '"decided_by"', '"shares"')


REFINE = Layout(
    "refine",
    _of_a_run,
    results=[SETTINGS, "report.json", *(f"{_STAGES}/{name}.jsonl" for name in ("sft", "dpo", "steps", "verdicts"))],
    reserved=[CACHE, "server.log", f"{_STAGES}/sft-model", f"{_STAGES}/dpo-model"],
)
VERIFY_TRACES = Layout(
    "verify-traces",
    _of_verified_traces,
    results=["verdicts.jsonl", "sft.jsonl", "steps.jsonl", "coverage.json"],
    reserved=[CACHE],
)


@contextmanager
def claimed_run(out: Path, identity: dict[str, object]) -> Iterator[Output]:
    """Holds a run's folder, which must be new or have been started with the same `identity`."""

    def check(output: Output) -> None:
        # A run that failed before its first export, perhaps on a mistyped name, binds nothing.
        if any(out.glob(f"{_STAGES}/sft.jsonl")):
            refuse_other_settings(out, identity)

    with claimed(out, REFINE, check) as output:
        output.write(SETTINGS, json_text(identity))
        yield output


def fingerprint(questions: Sequence[Question]) -> str:
    return f"{stable_hash(repr([(one.id, one.prompt, one.answer) for one in questions])):016x}"
