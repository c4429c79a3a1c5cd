"""Name the parents of each derived clause in a shuffled proof, or add up the axioms that an ordered one uses."""

from fractions import Fraction
from typing import Annotated, Any

from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType, Number
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted
from reasoning_core.core.fields import INTEGER, Integer, Slipping, listed, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.theorems.chains import derive_chain, draw_axioms
from reasoning_core.tasks.theorems.clause_text import printing_table
from reasoning_core.tasks.theorems.clauses import inferences, is_negative, is_variant, pivot
from reasoning_core.tasks.theorems.facts import ProofFacts
from reasoning_core.tasks.theorems.fields import Clause, ClauseKinds
from reasoning_core.tasks.theorems.parent_lists import ParentList, Parents, pair, routes, signature_of, written
from reasoning_core.tasks.theorems.parent_search import Forwards
from reasoning_core.tasks.theorems.premises import draw_names
from reasoning_core.tasks.theorems.problems import ShuffledProof
from reasoning_core.tasks.theorems.prompts import PHRASES, notation
from reasoning_core.tasks.theorems.shapes import shape, shapes_key
from reasoning_core.tasks.theorems.slips import slipped_clause

_PARENT_LIST, _NUMBER = ParentList(), Number()
_FOLLOWS = "[[|Clause ]]{child} follows from [[|clauses ]]{first}[[ and|,]] {second}[[|,]] by "


class Origins(Ledger[ShuffledProof, Parents | Fraction]):
    """Each fact is a clause's number with its parents, or the total of the axioms used."""

    def support(self, answer: Parents | Fraction) -> None:
        if isinstance(answer, Fraction):
            self.need(answer, "no line adds up the axioms to this total")
            return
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
            raise Refuted(f"once unified, the atom or equation used is {pivots[0].translate(signature.table)}")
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


def _miscopied(text: str, at: Slipping) -> str:
    signature = signature_of(at.problem)
    return slipped_clause(signature.read(text), signature, at.rng).translate(signature.table)


class Miss(Kind):
    """one inference that leads nowhere, as in `1 and 6 give p(f(c),a), which is not a derived clause`."""

    form = "[[|Clauses ]]{first} and {second} give {result}, which is not a derived clause"
    slips = {"result": _miscopied}
    fails = True

    first: Integer
    second: Integer
    result: Clause

    def check(self, known: Origins) -> None:
        signature = signature_of(known.problem)
        clauses, result = dict(enumerate(signature.clauses, 1)), signature.read(self.result)
        for number in (self.first, self.second):
            require(number in clauses, f"there is no clause {number}")
        found = inferences(clauses[self.first], clauses[self.second])
        is_given = any(is_variant(inference.clause, result) for inference in found)
        require(is_given, f"no inference from {self.first} and {self.second} gives this clause")
        for number in known.problem.derived:
            require(not is_variant(result, clauses[number]), f"this is the derived clause {number}")


class Total(Kind):
    """for a proof in order, the axiom of each step, added up, as in `The axioms used add up to 3 + 7 + 3 = 13`."""

    form = "[[The axioms used add up to |]]{axioms} = {total}"
    slips = {"total": number_off}

    axioms: Annotated[tuple[int, ...], listed(INTEGER, " + ")]
    total: Integer

    def check(self, known: Origins) -> None:
        problem, left = known.problem, list(self.axioms)
        require(sum(left) == self.total, f"these numbers add up to {sum(left)}")
        require(problem.in_order, "the question asks for no total")
        require(len(left) == len(problem.derived), f"the proof has {len(problem.derived)} steps")
        origins = []
        for child in problem.derived:
            fitting = [n for n in left if n < problem.derived[0] - 1 and routes(problem, child, (n, child - 1))]
            require(fitting, f"none of the axioms left gives {child} from {child - 1}")
            axiom = next((n for n in fitting if (child, (n, child - 1)) in known), fitting[0])
            left.remove(axiom)
            origins.append((child, (axiom, child - 1)))
        for child, parents in origins:
            known.need((child, parents), f"no line derives {child} from {parents[0]} and {parents[1]}")
        known.establish(Fraction(self.total))


class ProofReconstruction(Task[ShuffledProof, Any, Kind]):
    spec = Spec(
        name="proof_reconstruction",
        version=2,
        golden="c0670c606219aec9",
        summary="Find the parents of each clause in a proof by resolution and paramodulation, among axioms that look "
        "alike. List them all, or add up the numbers of the axioms used.",
        level_changes="More families of axioms that look alike, longer clauses and more of them to derive.",
        grading="Any valid, acyclic assignment is correct. Partial credit: the share of clauses with valid parents, "
        "above what matching clauses by their looks gets. A total must be exact.",
        trace_shows="Each clause's parents and rule, and the atom or equation that was unified; then any total.",
        auditor="reasoning_core.audit.theorems:proof_reconstruction",
        audited_by="cvc5",
        probes="reasoning_core.probes.theorems:PROOF_RECONSTRUCTION",
        variants=("parents", "total"),
        max_level=8,
    )
    problem_type = ShuffledProof
    trace_rules = ClauseKinds(Origins, Resolution, Paramodulation, Miss, Total)

    def sample(self, draw: Draw) -> Solved[ShuffledProof, Kind]:
        in_order = draw.pick("parents", "total") == "total"
        axioms = draw_axioms(draw, draw.whole(2 + 0.25 * draw.level))
        lines = derive_chain(axioms, draw.whole(3 + 1.55 * draw.level), draw)
        table = printing_table(draw_names(axioms.theory, axioms.clauses, draw))
        members = [member.clause for member in axioms.members]
        chain = [axioms.start, *[line.clause for line in lines]]
        order = draw.shuffled(members) + chain if in_order else draw.shuffled(members + chain)
        numbers = {clause: number for number, clause in enumerate(order, 1)}
        steps: list[Kind] = []
        parents = {}
        for line in lines:
            child, kind = numbers[line.clause], Paramodulation if line.plug.filler else Resolution
            first, second = parents[child] = pair(numbers[line.main_parent], numbers[line.side_parent])
            steps.append(kind(child, first, second, pivot(line.plug, line.socket).translate(table)))
        problem = ShuffledProof(tuple([clause.translate(table) for clause in order]), tuple(sorted(parents)), in_order)
        if not in_order:
            return Solved(problem, written(parents), steps, range(len(steps)))
        used = tuple([numbers[line.side_parent] for line in lines])
        return Solved(problem, str(sum(used)), [*steps, Total(used, sum(used), cites=tuple(range(len(steps))))])

    def search(self, problem: ShuffledProof) -> Search:
        table = signature_of(problem).table
        parents: dict[int, tuple[int, int]] = {}
        for (first, second), inference, child in Forwards(problem).tries():
            if child is None:
                yield Miss(first, second, inference.clause.translate(table))
                continue
            parents[child], kind = (first, second), Paramodulation if inference.plug.filler else Resolution
            yield kind(child, first, second, pivot(inference.plug, inference.socket).translate(table))
        if len(parents) < len(problem.derived):
            return None
        if not problem.in_order:
            return written(parents)
        used = tuple([axiom for axiom, _ in parents.values()])
        yield Total(used, sum(used))
        return str(sum(used))

    def variants_of(self, problem: ShuffledProof) -> tuple[str]:
        return ("total" if problem.in_order else "parents",)

    def answer_type_of(self, problem: ShuffledProof) -> AnswerType[Any]:
        return _NUMBER if problem.in_order else _PARENT_LIST

    def facts(self, problem: ShuffledProof) -> Facts:
        return ProofFacts(problem)

    def split_key(self, problem: ShuffledProof) -> str:
        numbered = enumerate(problem.clauses, 1)
        return shapes_key([shape(clause) for number, clause in numbered if number not in problem.derived])

    def word(self, problem: ShuffledProof, say: Say) -> str:
        roles = ["axiom"] * len(problem.clauses)
        for number in problem.derived:
            roles[number - 1] = "derived"
        if problem.in_order:
            roles[problem.derived[0] - 2] = "start"
        lines = [f"{n}. {roles[n - 1]}: {clause}" for n, clause in enumerate(problem.clauses, 1)]
        text = "".join(problem.clauses)
        rules = [say(PHRASES["inference"])]
        if "~" in text or "!=" in text:
            rules.append(say(PHRASES["resolution"]))
        if " = " in text:
            rules.append(say(PHRASES["paramodulation"]))
        return say(
            PHRASES["reconstruction"],
            notation=notation(problem.clauses, say),
            clauses="\n".join(lines),
            rules=" ".join([*rules, say(PHRASES["sameness"])]),
            question=say(PHRASES["add_axioms" if problem.in_order else "name_parents"]),
        )


TASK = ProofReconstruction()
