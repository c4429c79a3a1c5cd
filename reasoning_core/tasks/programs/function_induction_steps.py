"""The steps of `function_induction`, and a search that works from both ends of the first example."""

from collections.abc import Generator, Iterator
from typing import Annotated, Any, NamedTuple

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Search
from reasoning_core.tasks.programs.operations import OPERATIONS, Frontier, Induction, Program, Value, advanced, run
from reasoning_core.tasks.programs.values import with_neighbours_swapped


def show_value(value: Value) -> str:
    return repr(value if isinstance(value, str) else list(value))


def _read_value(text: str) -> Value:
    return tuple(map(int, text[1:-1].split(","))) if text[0] == "[" else text[1:-1]


def _misordered(value: Value, at: Slipping) -> Value | None:
    wrong: Value = with_neighbours_swapped(value, at.rng)
    return None if wrong == value else wrong


_NAME = Field("[a-z_]{1,20}+", read=str.lower)
Name = Annotated[str, _NAME]
Names = Annotated[Program, listed(_NAME)]
Shown = Annotated[Value, Field(r"""\[\d(?:, ?\d){2,20}+\]|["'][a-z]{3,20}+["']""", _read_value, show_value)]


class Link(NamedTuple):
    """A fact: a line has stated what this operation makes of this value."""

    name: str
    before: Value


class Inducing(Ledger[Induction, Value]):
    def __init__(self, problem: Induction) -> None:
        super().__init__(problem)
        self.fitting: dict[Program, None] = {}
        self._given = {problem.query, *[value for one in problem.examples for value in (one.given, one.result)]}

    def link(self, name: str, before: Value, after: Value, start: Value) -> None:
        """Accept one application, worked from `start`, which is one of its two ends."""
        require(name in self.problem.operations, f"{name} is not a listed operation")
        holds = type(before) is type(self.problem.query) and OPERATIONS[name].apply(before) == after
        require(holds, f"{name} does not turn {show_value(before)} into {show_value(after)}")
        if not self.use(start) and start not in self._given:
            raise Skipped(f"no line reaches {show_value(start)}")
        for fact in (Link(name, before), before, after):
            self.establish(fact)

    def allow(self, program: Program) -> None:
        require(set(program) <= set(self.problem.operations), "that is not a program of the listed operations")
        require(len(program) <= self.problem.size, "that program is too long")

    def has_run(self, program: Program, value: Value) -> bool:
        """Whether lines have stated each step of this run. If so, the present line rests on them."""
        links = [Link(name, run(program[:place], value)) for place, name in enumerate(program)]
        return all(link in self for link in links) and all(map(self.use, links))

    def support(self, answer: Value) -> None:
        for program in self.fitting:
            if self.has_run(program, self.problem.query):
                return self.need(program, "that program has not been shown to fit")
        raise Skipped("no program that fits has been run on the new input")


class Apply(Kind):
    """what an operation makes of an input, or of a value that an earlier line reached"""

    form = "{name} turns {before} into {after}"
    slips = {"after": _misordered}

    name: Name
    before: Shown
    after: Shown

    def check(self, known: Inducing) -> None:
        known.link(self.name, self.before, self.after, start=self.before)


class Undo(Kind):
    """the value from which an operation gives an output, or a value that an earlier line reached"""

    form = "Undo {name}: {after} comes from {before}"
    slips = {"before": _misordered}

    name: Name
    after: Shown
    before: Shown

    def check(self, known: Inducing) -> None:
        known.link(self.name, self.before, self.after, start=self.after)


class Fits(Kind):
    """a program that earlier lines have run on every example, with the right outputs"""

    form = "So the program {program} fits the examples"

    program: Names

    def check(self, known: Inducing) -> None:
        known.allow(self.program)
        require(known.problem.fits(self.program), "that program gets an example wrong")
        if not all(known.has_run(self.program, example.given) for example in known.problem.examples):
            raise Skipped("that program has not been run on every example")
        known.establish(self.program)
        known.fitting[self.program] = None


class Fails(Kind):
    """a program that earlier lines have run on an example, with another output than the example's"""

    form = "So the program {program} gets an example wrong"
    fails = True

    program: Names

    def check(self, known: Inducing) -> None:
        known.allow(self.program)
        missed = [one for one in known.problem.examples if run(self.program, one.given) != one.result]
        require(missed, "that program fits the examples")
        if not any(known.has_run(self.program, example.given) for example in missed):
            raise Skipped("that program has not been run on an example that it gets wrong")


class NoMatch(Kind):
    """every operation has been tried on one value, and none gives the other"""

    form = "No operation turns {before} into {after}"
    fails = True

    before: Shown
    after: Shown

    def check(self, known: Inducing) -> None:
        names = known.problem.operations
        require(type(self.before) is type(known.problem.query), "the function takes no such value")
        require(all(run((name,), self.before) != self.after for name in names), "one operation does")
        for name in names:
            known.need(Link(name, self.before), f"{name} has not been tried on it")


RULES: Kinds[Induction, Value] = Kinds(Inducing, Apply, Undo, Fits, Fails, NoMatch)


def applied(program: Program, value: Value) -> Iterator[Apply]:
    for name in program:
        before, value = value, OPERATIONS[name].apply(value)
        yield Apply(name, before, value)


def _try(problem: Induction, program: Program) -> Generator[Any, None, bool]:
    """Run a program that fits the first example on the others."""
    for example in problem.examples[1:]:
        yield from applied(program, example.given)
        if run(program, example.given) != example.result:
            yield Fails(program)
            return False
    yield Fits(program)
    return True


def meet_in_the_middle(problem: Induction) -> Search:
    """Go one operation further from each end in turn, and try every program at which the two sides meet."""
    first, stated = problem.examples[0], set[Link]()
    near: Frontier = {first.given: [()]}
    far: Frontier = {first.result: [()]}
    for length in range(1, problem.size + 1):
        forwards = length % 2 == 1
        for value, programs in near.items():
            for name in problem.operations:
                [(reached, longer)] = advanced({value: programs}, [name], forwards).items()
                if (link := Link(name, value if forwards else reached)) not in stated:
                    stated.add(link)
                    yield Apply(name, value, reached) if forwards else Undo(name, value, reached)
                for program in [a + b if forwards else b + a for a in longer for b in far.get(reached, ())]:
                    if (yield from _try(problem, program)):
                        yield from applied(program, problem.query)
                        return show_value(run(program, problem.query))
        further = advanced(near, problem.operations, forwards)
        if length == 1 and first.result not in further:
            yield NoMatch(first.given, first.result)
        near, far = far, further
    return None
