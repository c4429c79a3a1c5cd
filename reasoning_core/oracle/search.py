"""Beam search over steps, guided by the engine and the judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reasoning_core.core.rng import stable_hash
from reasoning_core.models.messages import Reply, Request
from reasoning_core.models.model import Model
from reasoning_core.models.questions import Question
from reasoning_core.oracle.asking import answered
from reasoning_core.oracle.engine import Engine, Ledger
from reasoning_core.oracle.findings import Checked, Trace
from reasoning_core.oracle.format import Malformed, Step, read_reply
from reasoning_core.oracle.givens import wording
from reasoning_core.oracle.judge import FEASIBLE
from reasoning_core.oracle.prompts import Demonstration, step_prompt

Path = tuple[Checked, ...]
LEAST_ROOM = 16


@dataclass(frozen=True)
class Beam:
    width: int = 9
    """The candidates at each depth."""
    keep: int = 3
    children: int = 3
    confirmed_score: float = 3
    judged_score: float = 2
    feasible_score: float = 5
    max_steps: int | None = None
    """The longest path. None sizes it from each question."""
    paths: int = 3
    """The search ends at the depth where it has this many complete, correct paths."""
    step_tokens: int = 512

    def longest_path(self, question: Question) -> int:
        """By default, room for a route half as long again as the solver's."""
        return self.max_steps or max(LEAST_ROOM, proof_length(question) * 3 // 2)


def proof_length(question: Question) -> int:
    """The steps of the solver's proof, or 0 where there is none."""
    return str((question.row or {}).get("trace")).count("\n")


class Siblings(NamedTuple):
    """The steps that were sampled after one path."""

    path: Path
    steps: list[Checked]


@dataclass
class Search:
    families: list[Siblings] = field(default_factory=list)
    complete: list[Trace] = field(default_factory=list)
    """Every path that ended in an answer, right or wrong, the best first."""
    rejected_requests: int = 0
    paths_dropped: int = 0
    """Verified paths that were still going on at the greatest length."""


class _Node(NamedTuple):
    path: Path
    score: float


def _claims(path: Path) -> tuple[str, ...]:
    return tuple(wording(step.part.reasoning_result) for step in path if isinstance(step.part, Step))


@dataclass(frozen=True)
class Searcher:
    policy: Model
    engine: Engine
    beam: Beam
    temperature: float = 0.8
    seed: str = ""

    def search(self, question: Question, shown: Sequence[Demonstration] = ()) -> Search:
        beam, found = self.beam, Search()
        nodes = [_Node((), 0)]
        ended: dict[tuple[tuple[str, ...], str | None], tuple[float, Trace]] = {}
        longest = beam.longest_path(question)
        for depth in range(longest + 1):
            candidates: dict[tuple[str, ...], _Node] = {}
            for node, replies in self._sample(question, shown, nodes, depth):
                family = Siblings(node.path, [])
                found.rejected_requests += replies.count(None)
                for reply in filter(None, replies):
                    child, is_last = self._child(question, node, reply, family)
                    if child and len(child.path) > longest:
                        found.paths_dropped += 1
                    elif child and is_last and child.path:
                        trace = Ledger(self.engine, question, child.path).close(reply.text)
                        ended.setdefault((_claims(child.path), trace.answer), (child.score / len(child.path), trace))
                    elif child and not is_last:
                        rival = candidates.setdefault(_claims(child.path), child)
                        candidates[_claims(child.path)] = child if child.score > rival.score else rival
                found.families.append(family)
            nodes = sorted(candidates.values(), key=lambda node: -node.score)[: beam.keep]
            if not nodes or sum(trace.passes("judged") for _, trace in ended.values()) >= beam.paths:
                break
        found.complete = [trace for _, trace in sorted(ended.values(), key=lambda scored: -scored[0])]
        return found

    def _sample(
        self, question: Question, shown: Sequence[Demonstration], nodes: list[_Node], depth: int
    ) -> list[tuple[_Node, list[Reply | None]]]:
        """The root fills the whole width. Later the best nodes get their children first."""
        beam = self.beam
        owners = [rank for rank in range(len(nodes)) for _ in range(beam.children if depth else beam.width)]
        prompts = [step_prompt(question, [step.part for step in node.path], shown) for node in nodes]
        requests = [
            Request(prompts[rank], beam.step_tokens, self.temperature, stable_hash(f"{self.seed}:{depth}:{n}") % 2**31)
            for n, rank in enumerate(owners[: beam.width])
        ]
        replies = list(zip(owners, map(answered, self.policy.ask_all(requests)), strict=False))
        return [(node, [reply for owner, reply in replies if owner == rank]) for rank, node in enumerate(nodes)]

    def _child(self, question: Question, node: _Node, reply: Reply, family: Siblings) -> tuple[_Node | None, bool]:
        """The path that a reply leads to, unless it is dropped, and whether the reply ends it with an answer."""
        parts, has_answer = read_reply(reply.text, fields_only=True)
        if not parts:
            return (None if reply.cut_off else node), True
        # Of a reply that runs ahead, only the first step is used.
        part, alone = parts[0], len(parts) == 1
        if reply.cut_off and alone and not has_answer and isinstance(part, Step):
            part = Malformed(str(part), "reasoning result", "is cut off")
        step = Ledger(self.engine, question, node.path).add(part)
        family.steps.append(step)
        *earlier, latest = _claims((*node.path, step)) or [""]
        # A path could otherwise earn points for ever by repeating one true step.
        repeats = latest in earlier and not (question.row and step.finding.by == "checker" and _may_repeat(question))
        if not step.finding.verified_by or repeats:
            return None, False
        score = self.beam.confirmed_score if step.finding.verdict == "confirmed" else self.beam.judged_score
        if (judge := self.engine.judge) and self.beam.feasible_score:
            opinion = judge.opinion(FEASIBLE, question, [one.part for one in node.path], part)
            score += self.beam.feasible_score * (opinion == "yes")
        return _Node((*node.path, step), node.score + score), has_answer and alone and not reply.cut_off


def _may_repeat(question: Question) -> bool:
    """Whether the solver's own trace has a line twice, as that of a program's loop does."""
    lines = str((question.row or {}).get("trace")).split("\n")
    return len(set(lines)) < len(lines)
