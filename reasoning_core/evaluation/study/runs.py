"""Carry out a recipe's runs, from wherever they stopped. This module needs the `train` extra."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from filelock import FileLock, Timeout
from msgspec.structs import replace

from reasoning_core.core.files import read_json, write_json
from reasoning_core.core.outputs import (
    FOREVER,
    SETTINGS,
    Output,
    claimed,
    drafts_of,
    files_matching,
    refuse_other_settings,
)
from reasoning_core.evaluation.layouts import STUDY
from reasoning_core.evaluation.study import networks
from reasoning_core.evaluation.study.likelihoods import AnswerLikelihoods, validation_loss
from reasoning_core.evaluation.study.probes import Scores, digest, load_probes, score
from reasoning_core.evaluation.study.problems import NaturalProblems
from reasoning_core.evaluation.study.recipe import Recipe
from reasoning_core.evaluation.study.results import Run, Trained, run_folder
from reasoning_core.evaluation.study.tokens import NaturalText, Packed
from reasoning_core.evaluation.study.training import train
from reasoning_core.models.local import load_pretrained


def _has_trained(folder: Path) -> bool:
    """Until a run has, its recipe may be mended: nothing would be lost."""
    return any((folder / kept).exists() for kept in ("checkpoint.pt", "trained.json"))


class Study:
    def __init__(self, recipe: Recipe, out: Path, checkpoint_seconds: float) -> None:
        transformers.logging.disable_progress_bar()
        self._recipe, self._out, self._every = recipe, out, checkpoint_seconds
        # A set that cannot be read should stop the study before it has trained anything.
        self.probes = load_probes(recipe)
        self._digest = digest(self.probes)
        folder, on_replies = out / "corpus", recipe.training.loss == "reply"
        # Problems are stored by whether they fit the context, and texts whatever it is.
        whole = {"context": recipe.training.context} if on_replies else None
        settings = {"corpus": recipe.corpus, "model": recipe.model, "problems": whole}

        def check(output: Output) -> None:
            refuse_other_settings(folder, settings, unstated={"problems": None})
            for name, arm in recipe.arms.items():
                for seed in arm.seeds:
                    if _has_trained(run_folder(out, name, seed)):
                        refuse_other_settings(run_folder(out, name, seed), self._settings(name, seed))

        with claimed(out, STUDY, check, FOREVER):
            # Until the corpus is whole, the recipe may be mended and the folder used again.
            if not (folder / SETTINGS).exists():
                (folder / "corpus.json").unlink(missing_ok=True)
                networks.make_tokenizer(recipe).save_pretrained(folder / "tokenizer")
            self._tokenizer = networks.load_tokenizer(str(folder / "tokenizer"))
            self._natural = (NaturalProblems if on_replies else NaturalText)(recipe, self._tokenizer, folder)
            write_json(folder / SETTINGS, settings)

    def run(self, arms: Sequence[str]) -> None:
        """A run that another process is busy with is left to it."""
        for name in arms:
            for seed in self._recipe.arms[name].seeds:
                folder = run_folder(self._out, name, seed)
                folder.mkdir(parents=True, exist_ok=True)
                with suppress(Timeout), FileLock(folder / ".lock", blocking=False):
                    self._finish(name, seed, folder)

    def finished(self) -> list[Run]:
        arms = self._recipe.arms
        return [run for name in arms for seed in arms[name].seeds if (run := self._result(name, seed))]

    def _result(self, name: str, seed: int) -> Run | None:
        """A finished run, if it was measured on the recipe's questions."""
        path = run_folder(self._out, name, seed) / "result.json"
        if not path.exists():
            return None
        refuse_other_settings(path.parent, self._settings(name, seed))
        run = read_json(path, Run)
        return run if run.questions_digest == self._digest else None

    def _settings(self, name: str, seed: int) -> dict[str, object]:
        recipe, arm = self._recipe, self._recipe.arms[name]
        settings: dict[str, object] = {"arm": replace(arm, seeds=(seed,), against=()), "training": recipe.training}
        return settings | ({"mix": recipe.mix} if arm.ratio else {})

    def _finish(self, name: str, seed: int, folder: Path) -> None:
        recipe, arm = self._recipe, self._recipe.arms[name]
        if _has_trained(folder):
            refuse_other_settings(folder, self._settings(name, seed))
        else:
            (folder / "tokens.json").unlink(missing_ok=True)
            write_json(folder / SETTINGS, self._settings(name, seed))
        if self._result(name, seed):
            return
        if not (folder / "trained.json").exists():
            print(f"{name}, seed {seed}: {recipe.steps(arm):,} steps on {networks.device()}", file=sys.stderr)
            self._train(name, seed, folder)
        spent = ["checkpoint.pt", "train.tokens"]
        for leftover in files_matching(folder, [*spent, *drafts_of(spent)]):
            (folder / leftover).unlink()
        loss, scores = self._measure(load_pretrained(str(folder / "model"))[0].to(networks.device()).eval())
        trained = read_json(folder / "trained.json", Trained)
        write_json(folder / "result.json", Run(name, seed, trained, loss, scores, self._digest))

    def _train(self, name: str, seed: int, folder: Path) -> None:
        recipe, tokens, counts = self._recipe, folder / "train.tokens", folder / "tokens.json"
        arm = recipe.arms[name]
        model = networks.make_model(recipe, self._tokenizer, seed)
        if not (tokens.exists() and counts.exists()):
            write_json(counts, self._natural.pack(arm, seed, tokens))
        steps, batches = recipe.steps(arm), self._natural.batches(tokens, seed)
        train(model, batches, recipe.training, steps, seed, folder / "checkpoint.pt", self._every)
        model.save_pretrained(folder / "model")
        self._tokenizer.save_pretrained(folder / "model")
        trained = Trained(read_json(counts, Packed), steps, model.num_parameters(), networks.device())
        write_json(folder / "trained.json", trained)

    def _measure(self, model: Any) -> tuple[float, dict[str, Scores]]:
        settings = self._recipe.training
        answers = AnswerLikelihoods(model, self._tokenizer, self._natural.stored.chat, settings.context)
        with torch.no_grad(), torch.autocast(model.device.type, torch.bfloat16, settings.precision == "bfloat16"):
            loss = validation_loss(model, self._natural.validation_sequences())
            return loss, {probe.name: score(probe, answers) for probe in self.probes}
