"""Decide a statement from facts and if-then rules."""

from collections.abc import Sequence

from reasoning_core.core.answer_types import Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.engines.chaining import Literal, Rule, Y
from reasoning_core.notation.rule_english import as_sentence
from reasoning_core.tasks.rules.backward_search import BackwardSearch, remember
from reasoning_core.tasks.rules.english import NAMES, clause, word_rule
from reasoning_core.tasks.rules.facts import TheoryFacts
from reasoning_core.tasks.rules.sampling import Tracks, layer_kinds
from reasoning_core.tasks.rules.solving import failure_along, proof_along
from reasoning_core.tasks.rules.steps import STEPS
from reasoning_core.tasks.rules.theory import FALSE, LABELS, TRUE, UNKNOWN, Problem, Theory, read_problem

PHRASES = read_phrases(__file__)
RELATIONS, PROPERTIES = VARIANTS = ("relations", "properties")
BYSTANDERS = 2
KEY_LAYERS = 3


def _key(rules: Sequence[Rule]) -> str:
    """The signs and forms of the last rules on the way to each final conclusion, without any of their words."""
    concluding: dict[tuple[str, bool], list[Rule]] = {}
    for rule in rules:
        concluding.setdefault((rule.conclusion.predicate, rule.conclusion.positive), []).append(rule)

    def shape(part: Literal, layers: int) -> str:
        form = f"{part.positive:d}{part.subject == Y:d}{bool(part.object):d}"
        earlier = concluding.get((part.predicate, part.positive), ()) if layers else ()
        ways = ["&".join(sorted([shape(need, layers - 1) for need in rule.conditions])) for rule in earlier]
        return f"{form}({'|'.join(sorted(ways))})"

    needed = {part.predicate for rule in rules for part in rule.conditions}
    ends = [first.conclusion for (predicate, _), (first, *_) in concluding.items() if predicate not in needed]
    return " ".join(sorted([shape(end, KEY_LAYERS) for end in ends]))


class RuleDeduction(Task[Problem, str, Kind]):
    spec = Spec(
        name="rule_deduction",
        version=2,
        golden="f08e48e054327237",
        summary="Decide whether a statement, its negation or neither follows from facts and if-then rules in English.",
        level_changes="Longer chains of rules, with more forks, more handovers along relations and more names.",
        grading="The label is correct or it is not.",
        trace_shows=(
            "For True and False, each use of a rule. For Unknown, why every rule for the statement and its negation "
            "fails; that no other classical argument settles it is guaranteed by construction, and not shown."
        ),
        auditor="reasoning_core.audit.rules:rule_deduction",
        audited_by="Z3",
        probes="reasoning_core.probes.rules:RULE_DEDUCTION",
        variants=VARIANTS,
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Problem
    answer_type = Label(*LABELS)
    trace_rules = STEPS

    def sample(self, draw: Draw) -> Solved[Problem, Kind]:
        variant = draw.pick(RELATIONS, RELATIONS, PROPERTIES)
        relations = variant == RELATIONS
        # With no relations, a lone fork would rule out one answer whichever branch is taken. Three layers have two.
        length = draw.whole((2.4 if relations else 3) + 1.4 * draw.level)
        size = draw.whole(4 + draw.level / 5) if relations else 4
        names = draw.sample(NAMES, size + BYSTANDERS * relations)
        subject, kinds = names[0], layer_kinds(draw, length, relations)
        tracks = draw.in_split(
            lambda: Tracks(draw, names[:size], names[size:]).extended(kinds[:KEY_LAYERS]), lambda last: _key(last.rules)
        ).extended(kinds[KEY_LAYERS:])
        goals = {label: end.bound((subject, Y)) for label, end in zip(LABELS, tracks.ends, strict=True)}
        route = tracks.route(goals[draw.label])
        facts = draw.shuffled(tracks.facts(subject, start=route[-1].open.needs[-1]))
        wordings = {rule: word_rule(rule, draw) for rule in draw.shuffled(tracks.rules)}
        sentences = [as_sentence(clause(fact)) for fact in facts] + list(wordings.values())
        problem = Problem(tuple(sentences), as_sentence(clause(goals[TRUE])), variant)
        remember(problem, Theory(facts, list(wordings), list(wordings.values())), goals[TRUE])
        if draw.label != UNKNOWN:
            return Solved(problem, draw.label, proof_along(route, wordings, clause))
        steps = failure_along(tracks.route(goals[TRUE]), wordings, clause)
        steps += failure_along(tracks.route(goals[FALSE]), wordings, clause, first=len(route))
        return Solved(problem, UNKNOWN, steps, [len(route) - 1, len(steps) - 1])

    def search(self, problem: Problem) -> Search:
        return BackwardSearch(problem).run()

    def facts(self, problem: Problem) -> Facts:
        return TheoryFacts(problem)

    def split_key(self, problem: Problem) -> str:
        return _key(read_problem(problem)[0].rules)

    def variants_of(self, problem: Problem) -> list[str]:
        return [problem.variant] if problem.variant else []

    def word(self, problem: Problem, say: Say) -> str:
        return say(
            PHRASES["rules_frame"],
            sentences=" ".join(problem.sentences),
            lines="\n".join(problem.sentences),
            statement=problem.statement,
            open_world=say(PHRASES["open_world"]),
            question=say(PHRASES["rules_question"]),
        )


TASK = RuleDeduction()
