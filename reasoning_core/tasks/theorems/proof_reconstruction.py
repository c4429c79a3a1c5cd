"""Name the parents of each derived clause in a shuffled proof."""

from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted
from reasoning_core.core.fields import Integer, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.theorems.clause_text import printing_table
from reasoning_core.tasks.theorems.clauses import is_negative, is_variant, pivot
from reasoning_core.tasks.theorems.derivation import derive
from reasoning_core.tasks.theorems.fields import Clause, ClauseKinds
from reasoning_core.tasks.theorems.parent_lists import ParentList, Parents, pair, routes, signature_of, written
from reasoning_core.tasks.theorems.premises import draw_names, draw_premises
from reasoning_core.tasks.theorems.problems import ShuffledProof
from reasoning_core.tasks.theorems.slips import slipped_clause
from reasoning_core.tasks.theorems.theories import shape, shapes_key

PHRASES = read_phrases(__file__)
_FOLLOWS = "[[|Clause ]]{child} follows from [[|clauses ]]{first}[[ and|,]] {second}[[|,]] by "


class Origins(Ledger[ShuffledProof, Parents]):
    """Each fact is a clause's number with its parents."""

    def support(self, answer: Parents) -> None:
        for child, parents in answer.items():
            self.need((child, parents), f"no line derives {child} from the parents in the answer")


class Origin(Kind):
    child: Integer
    first: Integer
    second: Integer
    unified: Clause = ""

    def check(self, known: Origins) -> None:
        signature, parents = signature_of(known.problem), pair(self.first, self.second)
        stated = signature.read(self.unified) if self.unified else None
        found = routes(known.problem, self.child, parents)
        pivots = [pivot(route.plug, route.socket) for route in found if route.plug.rule == self.rule]
        require(pivots, f"{self.rule} does not derive {self.child} from {self.first} and {self.second}")
        if stated is not None and not any(is_variant(used, stated) for used in pivots):
            raise Refuted(f"that inference unifies {pivots[0].translate(signature.table)}")
        known.establish((self.child, parents))

    def slipped(self, at: Slipping) -> "Origin":
        """What was unified is miscopied, or one parent is wrong."""
        rng, signature, parents = at.rng, signature_of(at.problem), (self.first, self.second)
        if rng.chance(0.3) and not is_negative(slip := slipped_clause(signature.read(self.unified), signature, rng)):
            return replace(self, unified=slip.translate(signature.table))
        others = [number for number in range(1, len(signature.clauses) + 1) if number not in (self.child, *parents)]
        first, second = pair(rng.choice(parents), rng.choice(others))
        return replace(self, first=first, second=second)


class Resolution(Origin):
    """the atom is as it is once unified, as in `4 follows from 1 and 6 by resolution on p(f(X),c)`."""

    form = _FOLLOWS + "resolution[[ on {unified}|| with {unified}]]"


class Paramodulation(Origin):
    """the equation is as it is once unified, as in `2 follows from 4 and 5 by paramodulation with f(c) = c`."""

    form = _FOLLOWS + "paramodulation[[ with {unified}|| on {unified}]]"


class ProofReconstruction(Task[ShuffledProof, Parents, Origin]):
    spec = Spec(
        name="proof_reconstruction",
        version=1,
        golden="63062983ba0448d3",
        summary="Name the two parents of each derived clause in a shuffled proof by resolution and paramodulation.",
        level_changes="More axioms and more derived clauses.",
        grading="Any valid, acyclic assignment is correct. Partial credit: the share of clauses with valid parents, "
        "above what matching clauses by their looks gets.",
        trace_shows="Each clause's parents and rule, and the atom or equation that was unified.",
        auditor="reasoning_core.audit.theorems:proof_reconstruction",
        audited_by="cvc5",
        probes="reasoning_core.probes.theorems:PROOF_RECONSTRUCTION",
        max_level=8,
    )
    problem_type = ShuffledProof
    answer_type = ParentList()
    trace_rules = ClauseKinds(Origins, Resolution, Paramodulation)

    def sample(self, draw: Draw) -> Solved[ShuffledProof, Origin]:
        premises = draw_premises(draw, draw.whole(5 + draw.level), True)
        lines = derive(premises, draw.whole(3 + 1.3 * draw.level), draw)
        source, shown = premises.theory, premises.shown(True)
        table = printing_table(draw_names(source, shown, draw))
        order = draw.shuffled([source.axioms[axiom].clause for axiom in shown] + [line.clause for line in lines])
        numbers = {clause: number for number, clause in enumerate(order, 1)}
        steps, parents = [], {}
        for line in lines:
            child, kind = numbers[line.clause], Paramodulation if line.plug.filler else Resolution
            first, second = parents[child] = pair(numbers[line.main_parent], numbers[line.side_parent])
            steps.append(kind(child, first, second, pivot(line.plug, line.socket).translate(table)))
        problem = ShuffledProof(tuple([clause.translate(table) for clause in order]), tuple(sorted(parents)))
        return Solved(problem, written(parents), steps, range(len(steps)))

    def split_key(self, problem: ShuffledProof) -> str:
        numbered = enumerate(problem.clauses, 1)
        return shapes_key([shape(clause) for number, clause in numbered if number not in problem.derived])

    def word(self, problem: ShuffledProof, say: Say) -> str:
        lines = [
            f"{number}. {'derived' if number in problem.derived else 'axiom'}: {clause}"
            for number, clause in enumerate(problem.clauses, 1)
        ]
        return say(
            PHRASES["reconstruction"],
            notation=say(PHRASES["proof_notation"]),
            clauses="\n".join(lines),
            inference=say(PHRASES["inference"]),
            resolution=say(PHRASES["resolution"]),
            paramodulation=say(PHRASES["paramodulation"]),
            sameness=say(PHRASES["sameness"]),
            task=say(PHRASES["name_parents"]),
            reply=say(PHRASES["list_parents"]),
        )


TASK = ProofReconstruction()
