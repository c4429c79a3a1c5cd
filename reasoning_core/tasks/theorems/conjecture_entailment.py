"""Do these axioms entail this clause?"""

from reasoning_core.core.answer_types import Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.kits.statements import LabelFacts
from reasoning_core.tasks.theorems.clause_text import SHOWN_VARIABLES, printing_table
from reasoning_core.tasks.theorems.clauses import is_equation, literals, variables_of
from reasoning_core.tasks.theorems.conjecture_entailment_steps import (
    STEPS,
    Fails,
    Holds,
    Interpretation,
    Paramodulation,
    Resolution,
)
from reasoning_core.tasks.theorems.countermodels import Binding, assignment_of, evaluated, tables_of
from reasoning_core.tasks.theorems.derivation import OPENING, derive
from reasoning_core.tasks.theorems.disguises import Disguise
from reasoning_core.tasks.theorems.entailment_search import search
from reasoning_core.tasks.theorems.finite_algebra import Structure
from reasoning_core.tasks.theorems.premises import draw_names, draw_premises
from reasoning_core.tasks.theorems.problems import Conjecture
from reasoning_core.tasks.theorems.prompts import PHRASES, notation
from reasoning_core.tasks.theorems.shapes import loose_shape, shapes_key

LABELS = ("True", "False")
VARIANTS = ("equational", "relational")
"""Whether the conjecture speaks only of equality, or has a predicate."""
TRUTH = Label(*LABELS, synonyms={"yes": "True", "no": "False"})
VERDICT = Label("entailment", "contradiction", "neutral")


def _failure(structure: Structure, conjecture: str, table: list[str], rng: Rng) -> Fails:
    case = rng.choice([case for case, fails in enumerate(structure.failures(conjecture)) if fails])
    values = assignment_of(case, structure.size, conjecture)
    reading = evaluated(structure, conjecture, values).translate(table)
    return Fails(reading, list(map(Binding, SHOWN_VARIABLES, values)), cites=(0,))


class ConjectureEntailment(Task[Conjecture, str, Kind]):
    spec = Spec(
        name="conjecture_entailment",
        version=2,
        golden="206e61bee83c7ae9",
        summary="Decide whether some axioms of a mathematical theory, with their symbols renamed, entail a clause.",
        level_changes="More premises, and a conjecture that is derived in more inferences.",
        grading="The label must match.",
        trace_shows="A proof by resolution and paramodulation, not always the shortest, or a finite countermodel.",
        auditor="reasoning_core.audit.theorems:conjecture_entailment",
        audited_by="cvc5",
        probes="reasoning_core.probes.theorems:CONJECTURE_ENTAILMENT",
        variants=VARIANTS,
        max_level=8,
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Conjecture
    trace_rules = STEPS

    def sample(self, draw: Draw) -> Solved[Conjecture, Kind]:
        entailed = draw.label == "True"
        premises = draw_premises(draw, draw.whole(3.5 + 1.4 * draw.level), entailed)
        source = premises.theory
        # A twin from which proofs start more easily would otherwise be a sign of "True".
        derive(premises.mirrored(), OPENING, draw)
        lines = derive(premises, draw.whole(OPENING + 1.75 * draw.level), draw)
        conjecture = lines[-1].clause
        if draw.variant and (draw.variant == "equational") != all(map(is_equation, literals(conjecture))):
            raise Reject("the conjecture is of the other variant")

        axioms = [axiom.clause for axiom in draw.shuffled(premises.shown(entailed))]
        names = draw_names(source, axioms, draw)
        table = printing_table(names)
        disguise = Disguise(source.signature, names, draw)
        conjecture = disguise.clause(conjecture)
        shown = tuple([disguise.clause(axiom).translate(table) for axiom in axioms])
        problem = Conjecture(shown, conjecture.translate(table))
        steps: list[Kind] = []
        if entailed:
            cites: dict[str, int | str] = {axiom: f"P{number}" for number, axiom in enumerate(axioms, 1)}
            for line in lines:
                kind = Paramodulation if line.plug.filler else Resolution
                parents = (cites[line.main_parent], cites[line.side_parent])
                steps.append(kind(disguise.clause(line.clause).translate(table), cites=parents))
                cites[line.clause] = len(steps) - 1
            return Solved(problem, "True", steps)
        structure = disguise.structure(premises.model.structure)
        steps.append(Interpretation(structure.size, tables_of(structure, source.signature, names)))
        for number, axiom in enumerate(axioms, 1):
            steps.append(Holds(f"P{number}", structure.size ** len(variables_of(axiom)), cites=(0,)))
        steps.append(_failure(structure, conjecture, table, draw))
        return Solved(problem, "False", steps, range(1, len(steps)))

    def search(self, problem: Conjecture) -> Search:
        return search(problem)

    def facts(self, problem: Conjecture) -> Facts:
        return LabelFacts()

    def split_key(self, problem: Conjecture) -> str:
        return shapes_key(map(loose_shape, problem.premises))

    def word(self, problem: Conjecture, say: Say) -> str:
        premises = "\n".join([f"P{number}: {text}" for number, text in enumerate(problem.premises, 1)])
        clauses = (*problem.premises, problem.conjecture)
        return say(
            PHRASES["entailment"],
            notation=say(PHRASES["formula_notation"]) if problem.fof else notation(clauses, say),
            premises=premises or "(none)",
            conjecture=problem.conjecture,
            question=say(PHRASES["which_verdict" if problem.fof else "true_or_false"]),
        )

    def variants_of(self, problem: Conjecture) -> tuple[str, ...]:
        if problem.fof:
            return ()
        return ("equational" if all("=" in part for part in problem.conjecture.split("|")) else "relational",)

    def answer_type_of(self, problem: Conjecture) -> Label:
        return VERDICT if problem.fof else TRUTH


TASK = ConjectureEntailment()
