"""Find one quantity in a story that is told out of order, among facts that do not matter."""

from collections.abc import Iterable
from fractions import Fraction
from math import gcd

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.word_problems.english import Teller
from reasoning_core.tasks.word_problems.facts import StoryFacts
from reasoning_core.tasks.word_problems.sampling import Plot
from reasoning_core.tasks.word_problems.solving import solve, working
from reasoning_core.tasks.word_problems.steps import Amount, Workings, WorkOut
from reasoning_core.tasks.word_problems.story import Fact, Story

RESULT, HIDDEN_START = "result", "hidden_start"


def _key(facts: Iterable[Fact]) -> str:
    """The numbers of these facts, whichever way round each is put."""
    numbers = []
    for fact in facts:
        common = gcd(fact.top, fact.bottom)
        numbers.append((fact.top * fact.bottom // common**2, abs(fact.offset)))
    return str(sorted(numbers))


class WordProblem(Task[Story, Fraction, WorkOut]):
    spec = Spec(
        name="word_problem",
        version=1,
        golden="191a267a07ad68f1",
        summary="Find a quantity in a story of comparisons, totals, percentages, rates, units and changes.",
        level_changes="More steps, more facts that do not matter, and larger numbers.",
        grading="The number in any spelling, with or without its unit.",
        trace_shows="Each quantity that the answer needs, with the sum that gives it.",
        auditor="reasoning_core.audit.word_problems:word_problem",
        audited_by="sympy",
        probes="reasoning_core.probes.word_problems:WORD_PROBLEM",
        variants=(RESULT, HIDDEN_START),
        max_level=20,
        max_answer=400,
    )
    problem_type = Story
    answer_type = Amount()
    trace_rules = Kinds(Workings, WorkOut, max_line=250)

    def sample(self, draw: Draw) -> Solved[Story, WorkOut]:
        count, backward = draw.whole(2.5 + 1.3 * draw.level), draw.pick(RESULT, HIDDEN_START) == HIDDEN_START
        plot = draw.in_split(lambda: Plot(draw, draw.level).ask(count, backward), lambda plot: _key(plot.facts))
        plot.distract(int(1.3 + 0.5 * draw.level + draw.random()))
        story = plot.story()
        solution, teller = solve(story), Teller(story)
        values = solution.values
        steps: list[WorkOut] = []
        lines: dict[int, int] = {}
        for route in solution.leading_to(story.asked):
            who_did, things = teller.claim(route.target)
            cites = tuple([lines[need] for need in route.needs if need in lines])
            lines[route.target] = len(steps)
            steps.append(WorkOut(who_did, values[route.target], things, working(route, values), cites=cites))
        return Solved(story, str(values[story.asked]), steps)

    def split_key(self, problem: Story) -> str:
        """Facts that do not matter are left out, so that adding one moves no problem to another split."""
        routes = solve(problem).leading_to(problem.asked)
        needs = {need for route in routes for need in route.needs}
        used = {fact for route in routes for fact in (route.fact, route.comparison) if fact}
        return _key([*used, *(fact for fact in problem.facts if fact.kind == "given" and fact.subject in needs)])

    def variants_of(self, problem: Story) -> list[str]:
        last = solve(problem).routes[problem.asked].fact
        return [RESULT if last.subject == problem.asked or last.kind == "gap" else HIDDEN_START]

    def facts(self, problem: Story) -> Facts:
        return StoryFacts(problem)

    def word(self, problem: Story, say: Say) -> str:
        return Teller(problem).prompt(say)


TASK = WordProblem()
