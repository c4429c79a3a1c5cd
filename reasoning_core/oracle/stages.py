"""The two stages and the held-out test, each for one question."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reasoning_core.core.rng import stable_hash
from reasoning_core.models.messages import Reply, Request
from reasoning_core.models.model import Model
from reasoning_core.models.questions import Question
from reasoning_core.oracle.asking import answered
from reasoning_core.oracle.conversion import solver_steps
from reasoning_core.oracle.engine import Engine
from reasoning_core.oracle.exports import Record, dpo_rows, label_rows, sft_row, trace_row, verdict_row
from reasoning_core.oracle.findings import Finding, Keep, Trace
from reasoning_core.oracle.format import print_reply
from reasoning_core.oracle.prompts import Demonstration, demonstrations, whole_prompt
from reasoning_core.oracle.search import Beam, Searcher, Siblings, proof_length


@dataclass(frozen=True)
class Sampling:
    samples: int = 4
    """Whole replies to each question in stage 1."""
    shots: int = 2
    temperature: float = 0.8
    max_tokens: int = 2048
    shown: Sequence[Demonstration] | None = None
    """The user's own demonstrations, in place of the built-in ones."""

    def demonstrations(self, question: Question) -> Sequence[Demonstration]:
        return demonstrations(question, self.shots) if self.shown is None else self.shown[: self.shots]


@dataclass
class Harvest:
    """What one stage made of one question."""

    question: Question
    rows: dict[str, list[Record]] = field(default_factory=dict)
    """By the name of their file."""
    findings: list[Finding] = field(default_factory=list)
    traces: list[tuple[Trace, bool]] = field(default_factory=list)
    """Each with whether it is kept."""
    rejected_requests: int = 0
    paths_dropped: int = 0
    proof_too_long: bool = False
    """Whether the solver's own proof would not fit in a path."""


def _harvest(question: Question, engine: Engine, replies: Sequence[Reply | None], keep: Keep, most: int) -> Harvest:
    harvest = Harvest(question, rejected_requests=sum(reply is None for reply in replies))
    kept: dict[object, Record] = {}
    for reply in filter(None, replies):
        trace = engine.verify(question, reply, fields_only=True)
        key = tuple(step.part for step in trace.steps)
        if keeps := trace.passes(keep) and key not in kept and len(kept) < most:
            kept[key] = sft_row(question, trace)
        harvest.traces.append((trace, keeps))
        harvest.findings += [step.finding for step in trace.steps]
    harvest.rows = {
        "sft": list(kept.values()),
        "steps": list(label_rows(question, [trace.steps for trace, _ in harvest.traces])),
        "verdicts": [trace_row(question, trace, keeps) for trace, keeps in harvest.traces],
    }
    return harvest


def convert(question: Question) -> Harvest:
    """The solver's own proof, which goes through the engine like any other reply."""
    steps = solver_steps(question)
    return _harvest(question, Engine(), [Reply(print_reply(steps, question.answer))] if steps else [], "confirmed", 1)


@dataclass(frozen=True)
class Stages:
    policy: Model
    engine: Engine
    sampling: Sampling
    beam: Beam
    seed: str

    def _replies(self, question: Question, count: int, purpose: str) -> list[Reply | None]:
        sampling = self.sampling
        prompt = whole_prompt(question, sampling.demonstrations(question))
        seeds = [stable_hash(f"{self.seed}:{question.id}:{purpose}:{n}") % 2**31 for n in range(count)]
        requests = [Request(prompt, sampling.max_tokens, sampling.temperature, seed) for seed in seeds]
        return list(map(answered, self.policy.ask_all(requests)))

    def sample(self, question: Question, keep: Keep = "unrefuted") -> Harvest:
        """Stage 1. It asks no judge or translator, but a step that the engine refutes still costs a reply its place."""
        engine, count = replace(self.engine, judge=None, translator=None), self.sampling.samples
        return _harvest(question, engine, self._replies(question, count, "sample"), keep, count)

    def sample_and_verify(self, question: Question) -> Harvest:
        """Stage 2 with no beam: as many whole replies as the beam is wide, checked afterwards."""
        replies = self._replies(question, self.beam.width, "verify")
        harvest = _harvest(question, self.engine, replies, "judged", self.beam.paths)
        # Replies that open alike have sibling steps where they part.
        families: dict[object, Siblings] = {}
        for trace, _ in harvest.traces:
            for place, step in enumerate(trace.steps):
                path = trace.steps[:place]
                families.setdefault(tuple(one.part for one in path), Siblings(path, [])).steps.append(step)
                if not step.finding.verified_by:
                    break
        harvest.rows["dpo"] = self._pairs(question, list(families.values()))
        return harvest

    def _pairs(self, question: Question, families: Sequence[Siblings]) -> list[Record]:
        return [row for family in families for row in dpo_rows(question, family, not self.engine.symbolic)]

    def search(self, question: Question) -> Harvest:
        """Stage 2."""
        searcher = Searcher(
            self.policy, self.engine, self.beam, self.sampling.temperature, f"{self.seed}:{question.id}"
        )
        found = searcher.search(question, self.sampling.demonstrations(question))
        best = [trace for trace in found.complete if trace.passes("judged")][: self.beam.paths]
        paths = [(*family.path, step) for family in found.families for step in family.steps]
        rows = {
            "sft": [sft_row(question, trace) for trace in best],
            "dpo": self._pairs(question, found.families),
            "steps": list(label_rows(question, paths)),
            "verdicts": [
                verdict_row(question, family.steps, after=[str(step.part) for step in family.path])
                for family in found.families
                if family.steps
            ],
        }
        traces = [(trace, trace in best) for trace in found.complete]
        findings, too_long = (
            [path[-1].finding for path in paths],
            proof_length(question) > self.beam.longest_path(question),
        )
        return Harvest(question, rows, findings, traces, found.rejected_requests, found.paths_dropped, too_long)

    def test(self, question: Question) -> str:
        """The outcome of one greedy reply."""
        prompt = whole_prompt(question, self.sampling.demonstrations(question))
        reply = answered(self.policy.ask(Request(prompt, self.sampling.max_tokens)))
        return "rejected" if reply is None else "cut_off" if reply.cut_off else question.grade(reply.whole).reason
