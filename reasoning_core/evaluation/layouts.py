"""What `eval` and `experiment` write in their folders."""

from pathlib import Path

from reasoning_core.core.files import has_keys, opens_with
from reasoning_core.core.outputs import SETTINGS, Layout
from reasoning_core.models.cache import CACHE, is_cache

_CORPUS_FILES = (SETTINGS, "tokenizer", "corpus.json", "train.jsonl", "validation.tokens")
_RUN_FILES = (SETTINGS, "model", "tokens.json", "train.tokens", "checkpoint.pt", "trained.json", "result.json")


def _of_an_eval(folder: Path, name: str) -> bool:
    if name == CACHE:
        return is_cache(folder / name)
    if name.endswith(".svg"):
        return opens_with(folder / name, "<title>Accuracy of finished replies")
    return has_keys(folder / "results.json", "settings", "groups", "outcomes")


def _of_a_study(folder: Path, name: str) -> bool:
    if "/" not in name:
        return has_keys(folder / "results.json", "recipe", "runs", "differences")
    # The settings are written once the corpus is whole. Before that, the lock and the tokenizer show a study.
    begun = (folder / ".lock").exists() and (folder / "corpus" / "tokenizer").is_dir()
    return begun or has_keys(folder / "corpus" / SETTINGS, "corpus", "model")


EVAL = Layout("eval", _of_an_eval, results=["replies.jsonl", "results.json", "accuracy.svg"], reserved=[CACHE])
COMPARISON = Layout("eval-compare", _of_an_eval, results=["comparison.svg"])
STUDY = Layout(
    "experiment",
    _of_a_study,
    results=["results.json", "study.svg", "report.md"],
    reserved=[*(f"corpus/{name}" for name in _CORPUS_FILES), *(f"runs/*/seed-*/{name}" for name in _RUN_FILES)],
)
