"""Decide a statement from facts and if-then rules."""

from reasoning_core.core.answer_types import Label
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.engines.chaining import Literal, contradiction, proof
from reasoning_core.notation.rule_english import as_sentence, read_fact
from reasoning_core.tasks.rules.english import clause, word_rule
from reasoning_core.tasks.rules.sampling import Grower, draw_statement
from reasoning_core.tasks.rules.solving import Failures, derivations
from reasoning_core.tasks.rules.steps import STEPS
from reasoning_core.tasks.rules.theory import FALSE, LABELS, TRUE, UNKNOWN, Problem, Theory

PHRASES = read_phrases(__file__)


def _key(statement: Literal) -> str:
    return f"{statement.subject}|{statement.predicate}|{statement.object}"


class RuleDeduction(Task[Problem, str, Kind]):
    spec = Spec(
        name="rule_deduction",
        version=1,
        golden="e506bb50b295355f",
        summary="Decide whether a statement, its negation or neither follows from facts and if-then rules in English.",
        level_changes="Longer proofs, equally long broken ones beside them, more dead ends and more names.",
        grading="The label is correct or it is not.",
        trace_shows=(
            "For True and False, each use of a rule. For Unknown, why every rule for the statement and its negation "
            "fails; that no other classical argument settles it is guaranteed by construction, and not shown."
        ),
        auditor="reasoning_core.audit.rules:rule_deduction",
        audited_by="Z3",
        probes="reasoning_core.probes.rules:RULE_DEDUCTION",
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Problem
    answer_type = Label(*LABELS)
    trace_rules = STEPS

    def sample(self, draw: Draw) -> Solved[Problem, Kind]:
        statement = draw.in_split(lambda: draw_statement(draw), _key)
        if draw.chance(0.5):
            statement = statement.negated()
        grower = Grower(draw, statement, cast=draw.whole(3 + draw.level / 3))
        goals = {TRUE: statement, FALSE: statement.negated(), UNKNOWN: grower.fresh(statement.subject)}
        length = draw.whole(2 + 1.5 * draw.level)
        for label in draw.shuffled(LABELS):
            grower.prove(goals[label], length, broken=label != draw.label)
        grower.add_dead_ends(draw.whole(1 + draw.level))
        theory = Theory(draw.shuffled(grower.facts), draw.shuffled(grower.rules), [])
        closure = theory.closure
        if any((goal in closure) != (label == draw.label) for label, goal in goals.items()):
            raise Reject("a broken proof was mended by chance")
        if contradiction(closure):
            raise Reject("the theory is contradictory")
        theory.wordings = [word_rule(rule, draw) for rule in theory.rules]
        sentences = [as_sentence(clause(fact)) for fact in theory.facts] + theory.wordings
        problem = Problem(tuple(sentences), as_sentence(clause(statement)))
        if draw.label != UNKNOWN:
            return Solved(problem, draw.label, derivations(theory, proof(closure, goals[draw.label]), clause))
        failures = Failures(theory, clause)
        return Solved(problem, UNKNOWN, failures.steps, [failures.show(goals[TRUE]), failures.show(goals[FALSE])])

    def split_key(self, problem: Problem) -> str:
        return _key(read_fact(problem.statement))

    def word(self, problem: Problem, say: Say) -> str:
        return say(
            PHRASES["rules_frame"],
            sentences=" ".join(problem.sentences),
            statement=problem.statement,
            open_world=say(PHRASES["open_world"]),
            question=say(PHRASES["rules_question"]),
        )


TASK = RuleDeduction()
