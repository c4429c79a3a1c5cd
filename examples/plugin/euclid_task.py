import math
import re

from reasoning_core.plugin import Integer, Kind, Kinds, Ledger, Number, Solved, Spec, Task, number_off, require


class Divide(Kind):
    """one division, of the two latest numbers"""

    form = "{larger} mod {smaller} = {remainder}"
    slips = {"remainder": number_off}
    larger: Integer
    smaller: Integer
    remainder: Integer

    def check(self, known):
        require(self.smaller and self.larger % self.smaller == self.remainder, "the remainder is wrong")
        if (self.larger, self.smaller) != known.problem:
            known.need((self.larger, self.smaller), "no division has led to these two numbers")
        known.establish((self.smaller, self.remainder))


class Divisions(Ledger):
    def support(self, answer):
        self.need((answer, 0), "no remainder was 0")


class Euclid(Task):
    spec = Spec(
        name="euclid", version=2, golden="f16036052ff97928", auditor="euclid_task:audit", audited_by="math.gcd",
        summary="Find the greatest common divisor of two numbers.", level_changes="More divisions.",
        grading="Only the exact number is correct.", trace_shows="Euclid's algorithm.",
    )  # fmt: skip
    problem_type, answer_type, trace_rules = tuple[int, int], Number(), Kinds(Divisions, Divide)

    def sample(self, draw):
        numbers = [draw.in_split(lambda: draw.between(100, 99_999), str), 0]  # the answer first
        for _ in range(draw.whole(3 + 1.5 * draw.level)):
            numbers.insert(0, numbers[0] * draw.between(2, 19) + numbers[1])
        steps = [Divide(*numbers[n : n + 3], cites=(n - 1,) if n else ()) for n in range(len(numbers) - 2)]
        return Solved((numbers[0], numbers[1]), str(numbers[-2]), steps)

    def split_key(self, problem):
        return str(math.gcd(*problem))

    def prompt(self, problem):
        return "What is the greatest common divisor of {} and {}? Give one number.".format(*problem)

    def shortcuts(self, problem):
        return {"one division": str(problem[0] % problem[1])}


def audit(prompt, answer):
    asked = re.fullmatch(r"What is the greatest common divisor of (\d+) and (\d+)\? Give one number\.", prompt)
    return bool(asked) and str(math.gcd(*map(int, asked.groups()))) == answer


TASK = Euclid()
