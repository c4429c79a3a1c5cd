import math
import re

from reasoning_core.core.answers import read_number
from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.steps import Checker, Step, TraceRules
from reasoning_core.core.task import Judgement, Solved, Spec, Task


class Divisions(Checker):
    def __init__(self, pair):
        self.pair, self.lines = pair, []

    def check(self, step, cited, position):
        larger, smaller, remainder = step.claim
        if smaller == 0 or larger % smaller != remainder:
            raise Refuted("the remainder is wrong")
        if (larger, smaller) != self.pair:
            raise Skipped("these are not the two latest numbers")
        uses, self.lines, self.pair = self.lines, [position], (smaller, remainder)
        return uses

    def conclude(self, answer):
        if self.pair[1]:
            raise Skipped("no remainder was 0")
        return self.lines


class Steps(TraceRules):
    kinds = {"divide": "`A mod B = R`, on the two latest numbers"}

    def print(self, problem, step):
        return "{} mod {} = {}".format(*step.claim)

    def read(self, problem, text):
        if not (line := re.fullmatch(r"([0-9]+) mod ([0-9]+) = ([0-9]+)", text)):
            raise Unreadable("not a division")
        return Step("divide", tuple(map(int, line.groups())))

    def checker(self, problem):
        return Divisions(problem)

    def corrupt(self, problem, steps, position, rng):
        larger, smaller, remainder = steps[position].claim
        return Step("divide", (larger, smaller, remainder + rng.choice([-1, 1]))) if remainder > 1 else None


class Euclid(Task):
    spec = Spec(
        name="euclid",
        version=1,
        golden="d0b6147d44b98d60",
        summary="Find the greatest common divisor of two numbers.",
        level_changes="More divisions.",
        grading="Only the exact number is correct.",
        trace_shows="Euclid's algorithm.",
        auditor="euclid_task:audit",
        audited_by="math.gcd",
    )
    problem_type = tuple[int, int]
    trace_rules = Steps()

    def sample(self, draw):
        def backwards():  # the answer first, and the problem around it
            numbers = [0, draw.between(100, 99_999)]
            for _ in range(draw.whole(3 + 1.5 * draw.level)):
                numbers.append(numbers[-1] * draw.between(2, 19) + numbers[-2])
            return numbers[::-1]

        numbers = draw.in_split(backwards, self.split_key)
        steps = [Step("divide", tuple(numbers[n : n + 3]), (n - 1,) if n else ()) for n in range(len(numbers) - 2)]
        return Solved((numbers[0], numbers[1]), str(numbers[-2]), steps)

    def split_key(self, problem):
        return f"{problem[0]} {problem[1]}"

    def prompt(self, problem):
        return "What is the greatest common divisor of {} and {}? Give one number.".format(*problem)

    def read_answer(self, problem, text):
        return read_number(text)

    def judge(self, problem, answer, reference):
        return Judgement(answer == reference)

    def shortcuts(self, problem):
        return {"one division": str(problem[0] % problem[1])}


def audit(prompt, answer):
    return str(math.gcd(*map(int, re.findall(r"\d+", prompt)))) == answer


TASK = Euclid()
