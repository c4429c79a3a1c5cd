"""The likelihoods that a model gives to tokens. This module needs the `train` extra."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from math import ceil
from typing import Any, NamedTuple

import torch
from rapidfuzz.distance import Prefix

from reasoning_core.evaluation.lead_in import LEAD_IN, after_lead_in
from reasoning_core.evaluation.study.tokens import Tokens
from reasoning_core.hf.encoding import IGNORED
from reasoning_core.models.messages import chat

TOKENS_AT_ONCE = 640


def columns_of(batch: Tokens) -> dict[str, Any]:
    """A sequence is either tokens alone, or tokens, labels and positions."""
    parts = torch.tensor(batch, dtype=torch.long)
    if parts.ndim == 2:
        return {"input_ids": parts, "labels": parts}
    return dict(zip(("input_ids", "labels", "position_ids"), parts.unbind(1), strict=True))


def token_losses(model: Any, targets: Any, **inputs: Any) -> Any:
    """The NLL of each target that is not ignored. Logits are made for those places alone."""
    scored = targets != IGNORED
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, given: given[0][scored]):
        logits = model(**inputs, use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits.float(), targets[scored], reduction="none")


def label_losses(model: Any, labels: Any, **inputs: Any) -> Any:
    return token_losses(model, torch.nn.functional.pad(labels[:, 1:], (0, 1), value=IGNORED), **inputs)


def validation_loss(model: Any, sequences: Iterable[Tokens]) -> float:
    """Nats a labelled token."""
    batches = ({name: part.to(model.device) for name, part in columns_of(one[None]).items()} for one in sequences)
    return float(torch.cat([label_losses(model, **batch) for batch in batches]).double().mean())


class _Tree(NamedTuple):
    """A prompt and then all its answers, each of which sees the prompt and itself alone. So the prompt is read once."""

    prompt: str
    tokens: Any
    """For each token, its id, its position, its target and its branch, which is 0 in the prompt."""
    sizes: dict[str, int]
    """The targets of each answer."""


class AnswerLikelihoods:
    """Answers are scored after the prompt and the words that introduce an answer in training."""

    def __init__(self, model: Any, tokenizer: Any, templated: bool, context: int) -> None:
        self._model, self._tokenizer, self._templated, self._context = model, tokenizer, templated, context

    def _tokens(self, prompt: str, answers: Sequence[str]) -> list[list[int]]:
        """Of the prompt alone, and then of the prompt with each answer."""
        if self._templated:
            before = self._tokenizer.apply_chat_template(chat(prompt), tokenize=False, add_generation_prompt=True)
        else:
            before = f"{prompt}\n\n"
        texts = [before + LEAD_IN + ending for ending in ("", *map(after_lead_in, answers))]
        return list(self._tokenizer(texts, add_special_tokens=not self._templated).input_ids)

    def fit(self, prompt: str, answers: Sequence[str]) -> bool:
        return max(map(len, self._tokens(prompt, answers))) <= self._context

    def _tree(self, prompt: str, answers: Sequence[str]) -> _Tree:
        asked, *wholes = self._tokens(prompt, answers)
        # A token across the seam is scored.
        starts = [Prefix.similarity(asked, whole) for whole in wholes]
        shared = min(starts) - 1
        ids, positions, targets, branches = asked[:shared], list(range(shared)), [IGNORED] * shared, [0] * shared
        for branch, (whole, start) in enumerate(zip(wholes, starts, strict=True), 1):
            ids += whole[shared:-1]
            positions += range(shared, len(whole) - 1)
            targets += [IGNORED] * (start - shared - 1) + whole[start:]
            branches += [branch] * (len(whole) - 1 - shared)
        sizes = {answer: len(whole) - start for answer, whole, start in zip(answers, wholes, starts, strict=True)}
        return _Tree(prompt, torch.tensor([ids, positions, targets, branches]).T, sizes)

    def nlls(self, wanted: Mapping[str, Sequence[str]]) -> dict[tuple[str, str], float]:
        trees = sorted(starmap(self._tree, wanted.items()), key=lambda tree: len(tree.tokens))
        found: dict[tuple[str, str], float] = {}
        while trees:
            batch = [trees.pop() for _ in range(min(len(trees), ceil(TOKENS_AT_ONCE / len(trees[-1].tokens))))]
            padded = torch.nn.utils.rnn.pad_sequence([tree.tokens for tree in batch], True, IGNORED)
            ids, positions, targets, branches = padded.to(self._model.device).unbind(2)
            seen = ((branches[:, None] == 0) | (branches[:, None] == branches[..., None])).tril()
            inputs = {"input_ids": ids.clamp(min=0), "position_ids": positions.clamp(min=0)}
            mask = torch.where(seen, 0.0, -torch.inf)[:, None]
            losses = token_losses(self._model, targets, attention_mask=mask, **inputs)
            sizes = {(tree.prompt, answer): size for tree in batch for answer, size in tree.sizes.items()}
            found |= zip(sizes, (float(part.sum()) for part in losses.split(list(sizes.values()))), strict=True)
        return found
