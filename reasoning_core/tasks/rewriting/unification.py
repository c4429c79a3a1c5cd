"""Say whether equations between terms have a solution, or what a variable becomes.

Values travel side by side along a chain of links, and each link may reorder them. Whether the last equation can hold
depends on every link, and rows of either label differ only in which ends meet. Such a row has three values, since
for two it would be enough to count the crossings.
"""

from collections.abc import Sequence

from reasoning_core.core.answer_types import AnswerType, Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.terms.facts import EquationFacts
from reasoning_core.kits.terms.notation import CONSTANTS, VARIABLES, TermAnswer, random_term, shown, skeleton
from reasoning_core.tasks.rewriting.unification_steps import (
    Equations,
    Fails,
    Holds,
    Solves,
    Values,
    resolved,
    sides,
    solution,
    solving_steps,
)

PHRASES = read_phrases(__file__)
VARIANTS = ("value", "clash", "occurs")
YES_OR_NO = Label("yes", "no", synonyms={"true": "yes", "false": "no", "unifiable": "yes", "not unifiable": "no"})
MOST_SHARED_LAYERS = 2
PACKED_SHARE = 0.4


def random_frame(rng: Rng, gaps: int) -> str:
    """A term with gaps, for `str.format`."""
    leaves = ["{}"] * gaps
    if rng.chance(0.15):
        leaves.insert(rng.between(0, gaps), rng.choice(CONSTANTS))
    return random_term(rng, leaves, rng.below(2))


def random_layer(rng: Rng) -> str:
    """A symbol around one gap."""
    return (
        random_term(rng, ["{}"], 1)
        if rng.chance(0.7)
        else random_term(rng, rng.shuffled(["{}", rng.choice(CONSTANTS)]), 0)
    )


class Chain:
    """Equations that pass values on. `ends` now hold them, each inside its `layers`, the outermost last."""

    def __init__(self, rng: Rng, names: list[str], starts: Sequence[str]) -> None:
        self.rng = rng
        self.names = names
        self.ends = list(starts)
        self.layers: list[list[str]] = [[] for _ in starts]
        self.equations: list[str] = []

    def equate(self, left: str, right: str) -> None:
        self.equations.append("=".join(self.rng.shuffled([left, right])))

    def join(self, given: Sequence[str], taken: Sequence[str], packed: bool) -> None:
        """Set two lists equal. A packed link goes through one variable, which connects every value to every end."""
        frame, order = random_frame(self.rng, len(given)), self.rng.shuffled(range(len(given)))
        left, right = (frame.format(*[terms[track] for track in order]) for terms in (given, taken))
        if packed:
            pack = self.names.pop()
            self.equate(pack, left)
            self.equate(pack, right)
        else:
            self.equate(left, right)

    def extend(self, packed: bool, alike: bool) -> None:
        """Add a link that puts a layer on each value, takes one off, or neither. `alike` treats all the same."""
        rng, given = self.rng, self.ends
        self.ends = [self.names.pop() for _ in given]
        taken = list(self.ends)
        for track, layers in enumerate(self.layers):
            if not (alike and track):
                roll, layer = rng.random(), random_layer(rng)
            if roll < (0.35 if alike else 0.7) and not (alike and len(layers) == MOST_SHARED_LAYERS):
                layers.append(layer)
                given[track] = layer.format(given[track])
            elif layers and roll > (0.6 if alike else 0.85):
                taken[track] = layers.pop().format(taken[track])
        self.join(given, taken, packed)

    def dressed(self, core: str) -> str:
        for layer in self.layers[0]:
            core = layer.format(core)
        return core


def random_system(rng: Rng, links: int, variant: str, solvable: bool) -> Equations:
    starts = rng.sample(CONSTANTS, 2 if variant == "value" else 3)
    packs = int(PACKED_SHARE * links + rng.random())
    needed = len(starts) * links + packs
    # Numbered variables are used only where letters would not do.
    names = rng.sample(VARIABLES[: max(26, needed)], needed)
    if variant == "occurs":
        starts[0] = names.pop()
    packed = rng.shuffled([place < packs for place in range(links - (variant == "occurs"))])
    chain = Chain(rng, names, starts)
    for is_packed in packed[: links if variant == "value" else links - 1]:
        chain.extend(is_packed, alike=variant != "value")
    if variant == "clash":
        expected = [chain.dressed(start) for start in starts]
        # A rotation of three is an even permutation, so no parity tells the labels apart.
        chain.join(chain.ends, expected if solvable else expected[1:] + expected[:1], packed[-1])
    elif variant == "occurs":
        chain.equate(starts[0], random_layer(rng).format(chain.ends[solvable]))
    deepest = max((0, 1), key=lambda track: len(chain.layers[track]))
    return Equations(rng.shuffled(chain.equations), chain.ends[deepest] if variant == "value" else "")


def system_key(problem: Equations) -> str:
    return " ".join(sorted("=".join(sorted(sides(skeleton(equation)))) for equation in problem.equations))


class Unification(Task[Equations, str, Kind]):
    spec = Spec(
        name="unification",
        version=1,
        golden="ff1abf1153b58457",
        summary="Say whether equations between terms have a solution, or what a variable becomes.",
        level_changes="A longer chain of equations, all of which the answer depends on.",
        grading="`yes` or `no`; or the term, with any spacing.",
        trace_shows="Each equation with the known values put in, and the values that it gives or why it fails.",
        auditor="reasoning_core.audit.terms:unification",
        audited_by="Z3 datatypes",
        probes="reasoning_core.probes.rewriting:UNIFICATION",
        variants=VARIANTS,
        labels=("yes", "no"),
        max_level=20,
    )
    problem_type = Equations
    answer_type = TermAnswer()
    trace_rules = Kinds(Values, Solves, Holds, Fails)

    def sample(self, draw: Draw) -> Solved[Equations, Kind]:
        variant = draw.pick("value", *VARIANTS)
        # With fewer than four links, the number of crossings says something of the label.
        links = draw.whole(3 + 1.35 * draw.level if variant == "value" else 4 + 1.7 * draw.level)
        problem = draw.in_split(lambda: random_system(draw, links, variant, draw.label == "yes"), system_key)
        steps = solving_steps(problem.equations)
        if not problem.asked:
            return Solved(problem, draw.label, steps, range(len(steps)) if draw.label == "yes" else None)
        value = resolved(problem.asked, solution(problem.equations) or {})
        if value.count("(") < 2:
            raise Reject("the value could be guessed")
        return Solved(problem, shown(value), steps)

    def facts(self, problem: Equations) -> Facts:
        values = Values(problem)
        equations = list(map(sides, problem.equations))
        return EquationFacts(equations, lambda left, right: values.solvable and values.may_hold(left, right))

    def split_key(self, problem: Equations) -> str:
        return system_key(problem)

    def variants_of(self, problem: Equations) -> tuple[str]:
        if problem.asked:
            return ("value",)
        # Only the chain of a `clash` row starts from constants alone, and so has a side with no variable.
        return ("clash" if any(side.islower() for one in problem.equations for side in sides(one)) else "occurs",)

    def answer_type_of(self, problem: Equations) -> AnswerType[str]:
        return self.answer_type if problem.asked else YES_OR_NO

    def word(self, problem: Equations, say: Say) -> str:
        listing = "\n".join([f"{number}. {shown(equation)}" for number, equation in enumerate(problem.equations, 1)])
        question = PHRASES["value_question" if problem.asked else "unifiable_question"]
        return say(question, equations=listing, variable=shown(problem.asked), notation=say(PHRASES["term_notation"]))


TASK = Unification()
