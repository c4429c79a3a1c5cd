"""A small task that meets the whole contract. Tests break it, one guarantee at a time."""

from typing import Annotated

from msgspec import Struct

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.plugin import (
    Field,
    Integer,
    Kind,
    Kinds,
    Label,
    Ledger,
    Phrase,
    Probes,
    Solved,
    Spec,
    Task,
    require,
)

QUESTIONS = (
    "Is the sum of {numbers} even or odd?",
    "Add {numbers}. Say whether that gives an even number or an odd one.",
    "Even or odd? Judge the total of {numbers}.",
    "{numbers}\nWhat parity does their total have, even or odd?",
    "Reply even or odd, for what {numbers} come to together.",
    "Take {numbers} and total them. Odd, or even?",
    "Summing {numbers} leaves something odd or even. Which?",
    "State the parity (even or odd) reached by adding {numbers}.",
)
QUESTION = Phrase("question", QUESTIONS)
PARITIES = ("even", "odd")


class Numbers(Struct, frozen=True):
    values: list[int]
    secret: int = 0


class Add(Kind):
    """the parity of the first few numbers"""

    form = "Up to number {count}, the sum is {parity}"
    slips = {"parity": lambda parity, at: PARITIES[parity == "even"]}
    count: Integer
    parity: Annotated[str, Field("even|odd", read=str.lower)]

    def check(self, known):
        require(0 < self.count <= len(known.problem.values), "there is no such number")
        require(PARITIES[sum(known.problem.values[: self.count]) % 2] == self.parity, "the parity is wrong")
        if self.count > 1:
            known.need(self.count - 1, "a number was skipped")
        known.establish(self.count)


class Guess(Kind):
    """a try that fails"""

    form = "No glance shows it"
    fails = True

    def check(self, known):
        pass


class Adding(Ledger):
    def support(self, answer):
        self.need(len(self.problem.values), "not every number was added")


class Parity(Task):
    spec = Spec(
        name="parity",
        version=1,
        golden="",
        summary="",
        level_changes="",
        grading="",
        auditor="toy_task:audit",
        audited_by="sum",
        probes="toy_task:PROBES",
        variants=("small", "large"),
        labels=PARITIES,
        choices=PARITIES,
    )
    problem_type = Numbers
    answer_type = Label(*PARITIES)
    trace_rules = Kinds(Adding, Add, Guess)

    def sample(self, draw):
        least = 100 if draw.pick("small", "large") == "small" else 1000

        def numbers():
            values = [draw.between(least, 9 * least) for _ in range(draw.whole(5 + 3 * draw.level))]
            values[draw.below(len(values))] += PARITIES[sum(values) % 2] != draw.label
            return Numbers(values, secret=draw.below(1000))

        problem = draw.in_split(numbers, self.split_key)
        sums = [sum(problem.values[: place + 1]) for place in range(len(problem.values))]
        steps = [Add(n + 1, PARITIES[total % 2], cites=(n - 1,) if n else ()) for n, total in enumerate(sums)]
        return Solved(problem, draw.label, steps)

    def split_key(self, problem):
        return str(sorted(problem.values))

    def search(self, problem):
        yield Guess()
        for count in range(1, len(problem.values) + 1):
            yield Add(count, parity := PARITIES[sum(problem.values[:count]) % 2])
        return parity

    def variants_of(self, problem):
        return ["small" if problem.values[0] < 1000 else "large"]

    def word(self, problem, say):
        return say(QUESTION, numbers=", ".join(map(str, problem.values)))


PHRASEBOOK = Phrasebook({"question": QUESTIONS}, {"numbers": r"\d+(?:, \d+)*"})


def audit(prompt, answer):
    numbers = PHRASEBOOK.read(prompt).one("question").slots["numbers"]
    return PARITIES[sum(map(int, numbers.split(", "))) % 2] == answer


PROBES = Probes(
    fingerprints={"the first number": lambda problem: PARITIES[problem.values[0] % 2]},
    weak_solvers={"five numbers": lambda problem: PARITIES[sum(problem.values[:5]) % 2]},
    disguised=lambda problem, rng: Numbers(rng.shuffled(problem.values)),
    structure=lambda problem: tuple(sorted(problem.values)),
)
TASK = Parity()
