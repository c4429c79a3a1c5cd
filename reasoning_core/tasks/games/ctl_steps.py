"""The steps of the labelling algorithm: start from a definition's target, add or drop states, and settle the term."""

from typing import Annotated, Any, ClassVar

from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.graphs.graph import Names
from reasoning_core.kits.graphs.notation import Nodes, with_stranger
from reasoning_core.tasks.games.ctl import Definition, Query, mask_of

Term = Annotated[str, Field("[a-z]{2,20}+", read=str.lower)]
Words = Annotated[str, Field("[a-z]{2,20}+(?: [a-z]{2,20}+){0,3}+", read=str.lower)]


class Labelling(Ledger[Query, str]):
    """A fact is a word whose states are all known, or a term with its states at some stage."""

    def __init__(self, problem: Query) -> None:
        super().__init__(problem)
        self.system = problem.solved()
        self.stage: dict[str, int] = {}
        """Each started term's states so far."""
        self._definitions = {definition.term: definition for definition in problem.definitions}

    def definition(self, term: str) -> Definition:
        require(term in self._definitions, f"{term} is not a defined term")
        return self._definitions[term]

    def mask(self, names: Names) -> int:
        return mask_of(self.problem.graph.nodes(names))

    def need_stage(self, term: str) -> int:
        self.need((term, self.stage.get(term)), f"the work on {term} has not been started")
        return self.stage[term]

    def reach_stage(self, term: str, states: int) -> None:
        self.establish((term, states))
        self.stage[term] = states

    def support(self, answer: str) -> None:
        last = self.problem.definitions[-1]
        if not self.use(last.term):
            # A state that has been added stays in, and one that has been dropped stays out.
            inside = bool(self.need_stage(last.term) >> self.problem.state & 1)
            if last.tense == "next" or inside == (last.tense == "stay"):
                self.need(last.term, f"the {last.term} states are not settled")


def _misread(states: Names, at: Slipping) -> Names | None:
    return _in_order(with_stranger(at.problem.graph, states, "", at.rng), at)


def _in_order(states: Names | None, at: Slipping) -> Names | None:
    return tuple(sorted(states, key=at.problem.graph.names.index)) if states else None


def _wrongly_moved(states: Names, at: Slipping) -> Names | None:
    """With a state that the term never gains, or never loses."""
    system = at.problem.solved()
    final = system.meanings[at.step.term]
    wrong = at.problem.named(final if at.step.drops else final ^ system.everything)
    return _in_order((*at.rng.sample(states, len(states) - 1), at.rng.choice(wrong)), at) if wrong else None


class Start(Kind):
    """the states that a definition's runs must go to next, reach or stay in; a set that grows or shrinks starts so"""

    form = "For {term}, start from the states that are {condition}: [[{states}|none]]"
    slips = {"states": _misread}

    term: Term
    condition: Words
    states: Nodes = ()

    def check(self, known: Labelling) -> None:
        definition = known.definition(self.term)
        target, states = definition.target, known.mask(self.states)
        spellings = " ".join(target.parts), " ".join(reversed(target.parts))
        require(self.condition in spellings, f"{self.term} starts from the states that are {target}")
        require(states == known.system.states(target), f"those are not the states that are {target}")
        for word in (target.word, target.other, definition.guard.word if definition.guard else ""):
            if word and word not in known.problem.labels:
                known.need(word, f"the {word} states are not settled")
        known.reach_stage(self.term, known.stage.get(self.term, states))


class Add(Kind):
    """states that meet a definition because some or all of their transitions, as it says, lead into its set so far"""

    form = "Add to {term}: {states}"
    slips = {"states": _wrongly_moved}
    drops: ClassVar[bool] = False

    term: Term
    states: Nodes

    def check(self, known: Labelling) -> None:
        definition, states = known.definition(self.term), known.mask(self.states)
        final = known.system.meanings[self.term]
        wrong = known.problem.named(states & (final if self.drops else ~final))
        require(not wrong, f"{', '.join(wrong[:1])} is {'' if self.drops else 'not '}{self.term}")
        stage = known.need_stage(self.term)
        if definition.tense == "next":
            # The stage stays the target, from which one look decides every state.
            return
        moved = stage & ~states if self.drops else stage | states
        after_one_round = known.system.stages(definition, start=stage)[:2][-1]
        if (moved ^ stage) & ~(after_one_round ^ stage):
            known.need(self.term, "that does not follow from the set so far")
        known.reach_stage(self.term, moved)


class Drop(Add):
    """states that fail a definition because too few of their transitions lead into its set so far"""

    form = "Drop from {term}: {states}"
    drops: ClassVar[bool] = True


class Settle(Kind):
    """all the states of a term, once no more can be added or dropped, or from one look at the next states"""

    form = "So these states are {term}: [[{states}|none]]"
    slips = {"states": _misread}

    term: Term
    states: Nodes = ()

    def check(self, known: Labelling) -> None:
        definition, states = known.definition(self.term), known.mask(self.states)
        require(states == known.system.meanings[self.term], f"those are not the {self.term} states")
        if known.need_stage(self.term) != states and definition.tense != "next":
            known.need(self.term, "there are still states to add or drop")
        known.establish(self.term)


LABELLING_RULES: Kinds[Query, Any] = Kinds(Labelling, Start, Add, Drop, Settle)


def labelling_steps(query: Query) -> list[Kind]:
    """Every round of every term, until the state that is asked about is decided."""
    system, steps = query.system(), list[Kind]()

    def latest() -> tuple[int, ...]:
        return (len(steps) - 1,) if steps else ()

    for definition in query.definitions:
        term, stages = definition.term, system.stages(definition)
        steps.append(Start(term, str(definition.target), query.named(stages[0]), cites=latest()))
        change = Drop if definition.tense == "stay" else Add
        for done in range(1, len(stages)) if definition.tense != "next" else ():
            moved = stages[done - 1] ^ stages[done]
            steps.append(change(term, query.named(moved), cites=latest()))
            if definition is query.definitions[-1] and moved >> query.state & 1:
                return steps
        steps.append(Settle(term, query.named(stages[-1]), cites=latest()))
        system.meanings[term] = stages[-1]
    return steps
