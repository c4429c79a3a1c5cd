"""Reduce a lambda term to its normal form, without capturing a variable."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.terms.lambda_facts import ReductFacts
from reasoning_core.kits.terms.lambdas import (
    LETTERS,
    Abstraction,
    Application,
    Contraction,
    Lambda,
    contractions,
    free_in,
    nameless,
    normal_order,
    read_lambda,
    written,
)

PHRASES = read_phrases(__file__)
# A reply's term may have no normal form, so its reduction is given up at these bounds.
MOST_STEPS = 120
LONGEST_TERM = 1_500
DISCARDING_CHANCE = 0.05
CHAIN_STRIDE = 3
"""Steps this far apart form a chain in which each creates the next one's redex, so a few passes are not enough."""

_NAME_PATTERN = r"[a-z]\d{0,3}'{0,3}"
_BINDER = re.compile(r"λ([^.]++)")
_USE = re.compile(r"(?<!λ)[a-z]")
Name = Annotated[str, Field(_NAME_PATTERN)]
Renamings = Annotated[tuple[str, ...], listed(Field(f"{_NAME_PATTERN} to {_NAME_PATTERN}"))]
Written = Annotated[Lambda, Field(r"[\w'′λ\\(][\w'′λ\\(). ]{0,1500}?(?<![. ])", read=read_lambda, show=written)]


class Reducible(Struct, frozen=True):
    term: str


class NormalForm(AnswerType[str]):
    def read(self, problem: Reducible, text: str) -> str:
        term = read_lambda(without_latex(unwrap(text)).strip('"'))
        # Any run of words would otherwise be an application.
        if any(name[0] not in LETTERS for name in free_in(term)):
            raise Unreadable("prose, and not a term")
        return nameless(term)


def normal_form(term: Lambda) -> Lambda | None:
    """None if it is not reached within the bounds."""
    for taken, step in enumerate(normal_order(term)):
        term = step.result
        if taken == MOST_STEPS or len(written(term)) > LONGEST_TERM:
            return None
    return term


class Reducts(Ledger[Reducible, str]):
    """A fact is a term that has been reached, without the names of its bound variables."""

    def __init__(self, problem: Reducible) -> None:
        super().__init__(problem)
        self.reached = [read_lambda(problem.term)]

    def support(self, answer: str) -> None:
        self.need(answer, "the normal form has not been reached")


def use_off(term: Lambda, at: Slipping) -> Lambda | None:
    """One use of a variable becomes another of the term's, so that the normal form changes."""
    text, right = written(term), nameless(normal_form(term) or term)
    uses = list(_USE.finditer(text))
    changes = [(use, at.rng.choice(uses)[0]) for use in at.rng.shuffled(uses)]
    # Where a term has few names, only a new one may change its normal form.
    changes += [(use, name) for name in "xyz" for use in uses]
    for use, name in changes:
        wrong = read_lambda(text[: use.start()] + name + text[use.end() :])
        if (reached := normal_form(wrong)) and nameless(reached) != right:
            return wrong
    return None


class Beta(Kind):
    """one beta step on any redex: what is put for which variable, any binders renamed first, and the whole new term"""

    form = "Put {argument} for {variable}[[, renaming {renamed}|]]: {term}"
    slips = {"term": use_off}

    argument: Written
    variable: Name
    term: Written
    renamed: Renamings = ()

    def check(self, known: Reducts) -> None:
        reached = nameless(self.term)
        for source in reversed(known.reached):
            if any(self._describes(step) and nameless(step.result) == reached for step in contractions(source)):
                known.use(nameless(source))
                known.establish(reached)
                known.reached.append(self.term)
                return
        ours, theirs = normal_form(known.reached[0]), normal_form(self.term)
        require(not (ours and theirs) or nameless(ours) == nameless(theirs), "the term does not reduce to that")
        raise Skipped("no such single step gives that from a term above")

    def _describes(self, step: Contraction) -> bool:
        if step.function.name != self.variable or nameless(step.argument) != nameless(self.argument):
            return False
        ours, theirs = _BINDER.findall(written(step.result)), _BINDER.findall(written(self.term))
        originals = {new: old for old, new in step.renamed.items()}
        made = {f"{old} to {new}" for our, new in zip(ours, theirs, strict=False) for old in (our, originals.get(our))}
        return made.issuperset(self.renamed)


def random_normal_form(rng: Rng, uses: int, binders: int, scope: tuple[str, ...], may_bind: bool = True) -> Lambda:
    """A normal form with `uses` variables and at most `binders` abstractions. Later names in `scope` are likelier."""
    if binders and may_bind and rng.chance(0.6):
        name = f"bound{len(scope)}"
        return Abstraction(name, random_normal_form(rng, uses, binders - 1, (*scope, name)))
    if uses == 1:
        return scope[max(rng.below(len(scope)), rng.below(len(scope)))]
    left = rng.between(1, uses - 1)
    binders_left = rng.between(0, binders) if left > 1 else 0
    function = random_normal_form(rng, left, binders_left, scope, may_bind=False)
    return Application(function, random_normal_form(rng, uses - left, binders - binders_left, scope))


def _parts(term: Lambda) -> Iterator[Lambda]:
    waiting = [term]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, Application):
            waiting += (part.function, part.argument)
        elif isinstance(part, Abstraction):
            waiting.append(part.body)


def _replaced(term: Lambda, old: Lambda, new: Lambda) -> Lambda:
    """Each use of a variable is replaced, but a larger part only at its own place."""
    if isinstance(term, str):
        return new if term == old else term
    if term is old:
        return new
    if isinstance(term, Abstraction):
        return Abstraction(term.name, _replaced(term.body, old, new))
    return Application(_replaced(term.function, old, new), _replaced(term.argument, old, new))


def expanded(rng: Rng, term: Lambda, name: str, hidden: str | None) -> Lambda:
    """A term that one beta step turns into `term`: a piece of some part is taken out, and passed in as `name`.

    If `hidden` is the parameter of a redex, the piece is that redex's function.
    """
    wholes = [part for part in _parts(term) if not isinstance(part, str)]
    for whole in wholes:
        match whole:
            case Application(Abstraction(parameter) as function, argument) if parameter == hidden:
                return _replaced(term, whole, Application(Abstraction(name, Application(name, argument)), function))
    while True:
        # Parts near the root come first. They are preferred, as their redexes interlock with more of the others.
        whole = wholes[min(rng.below(len(wholes)), rng.below(len(wholes)))]
        if rng.chance(DISCARDING_CHANCE):
            return _replaced(term, whole, Application(Abstraction(name, whole), min(free_in(whole) or "a")))
        _, *pieces = _parts(whole)
        piece = rng.choice(pieces)
        bound = {part.name for part in (whole, *pieces) if isinstance(part, Abstraction)}
        if bound.isdisjoint(free_in(piece)):
            return _replaced(term, whole, Application(Abstraction(name, _replaced(whole, piece, name)), piece))


def named(rng: Rng, term: Lambda, names: dict[str, str], letters: list[str], passed: Lambda = "") -> Lambda:
    """`term` with the first of `letters` used again wherever that keeps its meaning, which invites capture.

    A parameter never has the name of the variable that is `passed` for it, as that step would change nothing.
    """
    if isinstance(term, str):
        return names[term]
    if isinstance(term, Application):
        function = named(rng, term.function, names, letters, term.argument)
        return Application(function, named(rng, term.argument, names, letters))
    taken = {names[name] for name in free_in(term)}
    if isinstance(passed, str) and passed:
        taken.add(names[passed])
    allowed = [letter for letter in letters if letter not in taken]
    if not allowed:
        raise Reject("the letters ran out")
    letter = rng.choice([letter for letter in allowed if letter in names.values()] or allowed[:1])
    return Abstraction(letter, named(rng, term.body, names | {term.name: letter}, letters))


def form_key(normal: Lambda) -> str:
    """A normal form with none of its names."""
    text = nameless(normal)
    free = list(dict.fromkeys(_USE.findall(text.replace("λ", "."))))
    return text.translate({ord(name): LETTERS[place] for place, name in enumerate(free)})


class LambdaReduction(Task[Reducible, str, Kind]):
    spec = Spec(
        name="lambda_reduction",
        version=1,
        golden="36a78101df2672df",
        summary="Reduce a lambda term to its normal form, without capturing a variable.",
        level_changes="More beta steps, more of them with a capture to avoid, and a larger normal form.",
        grading="The normal form, with any names for its bound variables.",
        trace_shows="Each beta step in normal order, with the binders that it renames.",
        auditor="reasoning_core.audit.lambdas:lambda_reduction",
        audited_by="a separate de Bruijn evaluator",
        probes="reasoning_core.probes.rewriting:LAMBDA_REDUCTION",
        max_level=20,
    )
    problem_type = Reducible
    answer_type = NormalForm()
    trace_rules = Kinds(Reducts, Beta)

    def sample(self, draw: Draw) -> Solved[Reducible, Kind]:
        length, uses = draw.whole(3 + 1.6 * draw.level), draw.whole(4.5 + 0.4 * draw.level)
        term = draw.in_split(lambda: random_normal_form(draw, uses, draw.between(1, 3), ("a", "b", "c")), form_key)
        for number in range(length):
            hidden = f"parameter{number - CHAIN_STRIDE}" if number and number % CHAIN_STRIDE == 0 else None
            term = expanded(draw, term, f"parameter{number}", hidden)
        letters = draw.shuffled(LETTERS[:6]) + list(LETTERS[6:])
        term = named(draw, term, dict(zip(sorted(free_in(term)), letters, strict=False)), letters)
        run = list(islice(normal_order(term), MOST_STEPS))
        if sum(bool(step.renamed) for step in run) < min(2, draw.whole(0.5 + 0.5 * draw.level)):
            raise Reject("too few captures to avoid")
        steps = [
            Beta(
                step.argument,
                step.function.name,
                step.result,
                tuple(f"{old} to {new}" for old, new in step.renamed.items()),
                cites=(place - 1,) if place else (),
            )
            for place, step in enumerate(run)
        ]
        return Solved(Reducible(written(term)), written(run[-1].result), steps)

    def facts(self, problem: Reducible) -> Facts:
        return ReductFacts(read_lambda(problem.term))

    def split_key(self, problem: Reducible) -> str:
        *_, last = normal_order(read_lambda(problem.term))
        return form_key(last.result)

    def word(self, problem: Reducible, say: Say) -> str:
        return say(PHRASES["lambda_question"], term=problem.term, notation=say(PHRASES["lambda_notation"]))


TASK = LambdaReduction()
