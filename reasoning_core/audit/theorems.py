"""Audit `conjecture_entailment` and `proof_reconstruction` with cvc5.

cvc5 decides entailment. That a clause is exactly one inference from its parents is more than a solver says, so a
textbook unifier over trees, which shares nothing with the generator's, checks that too.
"""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import permutations, product
from multiprocessing import Pipe, Process
from typing import Any

import cvc5

from reasoning_core.audit.children import end_with
from reasoning_core.core.errors import Undecided

# A variable is a string, any other term or atom is (symbol, *arguments), and a literal is (is_positive, atom).
Term = Any
Clause = list[tuple[bool, Term]]

_MODELS = {"finite-model-find": "true"}
# Not an option of cvc5: the premises are written out over a domain of this size, which can only find a countermodel.
_DOMAIN = "domain"
_PROOFS = {"full-saturate-quant": "true"}
_EVERY_TRIGGER = {**_PROOFS, "trigger-sel": "all"}
_INTERLEAVED = {**_PROOFS, "enum-inst-interleave": "true"}
# No one setting of cvc5 settles every row. Each comes with its allowance of work.
_STRATEGIES = [
    (_MODELS, 8_000),
    (_INTERLEAVED, 20_000),
    (_EVERY_TRIGGER, 20_000),
    *(({_DOMAIN: size}, 500_000) for size in "234"),
    ({**_EVERY_TRIGGER, "multi-trigger-when-single": "true", "relational-triggers": "true"}, 200_000),
    ({**_INTERLEAVED, "enum-inst-rd": "false"}, 200_000),
    ({**_MODELS, "uf-ss": "no-minimal"}, 200_000),
    ({**_EVERY_TRIGGER, "inst-when": "last-call"}, 300_000),
]
_SECONDS = 5


def _term(node: ast.expr) -> Term:
    match node:
        case ast.Name(name):
            return name if name[0].isupper() else (name,)
        case ast.Call(ast.Name(name), arguments):
            return (name, *map(_term, arguments))
    raise ValueError(f"not a term: {ast.dump(node)}")


def _clause(text: str) -> Clause:
    found = []
    for literal in text.split(" | "):
        sides = [_term(ast.parse(side, mode="eval").body) for side in re.split(" !?= ", literal.removeprefix("~"))]
        found.append((literal[0] != "~" and "!=" not in literal, ("=", *sides) if len(sides) > 1 else sides[0]))
    return found


def _subterms(term: Term) -> Iterator[Term]:
    yield term
    if isinstance(term, tuple):
        for argument in term[1:]:
            yield from _subterms(argument)


def _variables(clause: Clause) -> list[str]:
    return sorted({term for _, atom in clause for term in _subterms(atom) if isinstance(term, str)})


def _follows_under(premises: Sequence[Clause], conclusion: Clause, options: dict[str, str]) -> bool | None:
    terms = cvc5.TermManager()
    solver, sort, kind = cvc5.Solver(terms), terms.mkUninterpretedSort("U"), cvc5.Kind
    for option, value in options.items():
        if option != _DOMAIN:
            solver.setOption(option, value)
    solver.setLogic("QF_UF" if _DOMAIN in options else "UF")
    symbols: dict[str, Any] = {}

    def build(term: Term, result: Any) -> Any:
        if isinstance(term, str):
            return symbols.setdefault(term, terms.mkVar(sort, term))
        name, arguments = term[0], [build(argument, sort) for argument in term[1:]]
        if name == "=":
            return terms.mkTerm(kind.EQUAL, *arguments)
        if name not in symbols:
            symbols[name] = solver.declareFun(name, [sort] * len(arguments), result)
        return terms.mkTerm(kind.APPLY_UF, symbols[name], *arguments) if arguments else symbols[name]

    def closed(clause: Clause, domain: Sequence[Any] = ()) -> Any:
        atoms = [(positive, build(atom, terms.getBooleanSort())) for positive, atom in clause]
        body = terms.mkTerm(
            kind.OR, terms.mkFalse(), *[atom if positive else atom.notTerm() for positive, atom in atoms]
        )
        bound = [symbols[name] for name in _variables(clause)]
        if bound and domain:
            cases = [body.substitute(bound, list(values)) for values in product(domain, repeat=len(bound))]
            return terms.mkTerm(kind.AND, *cases)
        return terms.mkTerm(kind.FORALL, terms.mkTerm(kind.VARIABLE_LIST, *bound), body) if bound else body

    domain = [terms.mkConst(sort, f"element {number}") for number in range(int(options.get(_DOMAIN, 0)))]
    for premise in premises:
        solver.assertFormula(closed(premise, domain))
    solver.assertFormula(closed(conclusion, domain).notTerm())
    if not domain:
        result = solver.checkSat()
        return None if result.isUnknown() else bool(result.isUnsat())
    for name, symbol in symbols.items():
        shape = symbol.getSort()
        arity, result = (
            (shape.getFunctionArity(), shape.getFunctionCodomainSort()) if shape.isFunction() else (0, shape)
        )
        if result == sort and not name[0].isupper():
            for arguments in product(domain, repeat=arity):
                value = terms.mkTerm(kind.APPLY_UF, symbol, *arguments) if arity else symbol
                solver.assertFormula(terms.mkTerm(kind.OR, *[terms.mkTerm(kind.EQUAL, value, one) for one in domain]))
    return False if solver.checkSat().isSat() else None


def _work(
    pipe: Any, premises: Sequence[Clause], conclusion: Clause, strategies: Sequence[tuple[dict[str, str], int]]
) -> None:
    end_with(os.getppid())
    pipe.send(None)
    for options, work in strategies:
        verdict = _follows_under(premises, conclusion, {**options, "rlimit-per": str(work)})
        pipe.send(verdict)
        if verdict is not None:
            return


def _follows(premises: Sequence[Clause], conclusion: Clause) -> bool:
    """cvc5 does not look at its limits while it instantiates, so it runs in a process that can be stopped."""
    waiting = list(_STRATEGIES)
    while waiting:
        results, pipe = Pipe(duplex=False)
        worker = Process(target=_work, args=(pipe, premises, conclusion, waiting[:]))
        worker.start()
        pipe.close()
        try:
            # The clock starts once the worker is up.
            results.recv()
            while waiting:
                del waiting[0]
                if not results.poll(_SECONDS):
                    break
                if (verdict := results.recv()) is not None:
                    return bool(verdict)
        except EOFError:
            raise Undecided("cvc5's process died") from None
        finally:
            worker.kill()
            worker.join()
            results.close()
    raise Undecided("cvc5 found neither a proof nor a model")


def _step_follows(parents: Sequence[Clause], child: Clause) -> bool:
    verdict = _follows_under(parents, child, {**_INTERLEAVED, "rlimit-per": "5000"})
    return _follows(parents, child) if verdict is None else verdict


def conjecture_entailment(prompt: str, answer: str) -> bool:
    premises = [_clause(text) for text in re.findall(r"^P\d+: (.+)$", prompt, re.MULTILINE)]
    (conjecture,) = re.findall(r"^Conjecture: (.+)$", prompt, re.MULTILINE)
    if answer not in ("True", "False") or "true in every structure that satisfies all the premises?" not in prompt:
        return False
    return _follows(premises, _clause(conjecture)) == (answer == "True")


def _substituted(term: Term, bindings: dict[str, Term]) -> Term:
    if isinstance(term, str):
        return bindings.get(term, term)
    return (term[0], *[_substituted(argument, bindings) for argument in term[1:]])


def _applied(clause: Clause, bindings: dict[str, Term]) -> Clause:
    return [(positive, _substituted(atom, bindings)) for positive, atom in clause]


def _unifier(first: Term, second: Term) -> dict[str, Term] | None:
    bindings: dict[str, Term] = {}
    pairs = [(first, second)]
    while pairs:
        left, right = (_substituted(side, bindings) for side in pairs.pop())
        if isinstance(right, str):
            left, right = right, left
        if left == right:
            continue
        if isinstance(left, str) and left not in _subterms(right):
            bindings = {name: _substituted(term, {left: right}) for name, term in bindings.items()} | {left: right}
        elif isinstance(left, tuple) and left[0] == right[0]:
            pairs += zip(left[1:], right[1:], strict=True)
        else:
            return None
    return bindings


def _both_ways(atom: Term) -> list[Term]:
    return [atom, ("=", atom[2], atom[1])] if atom[0] == "=" else [atom]


def _rewrites(term: Term, new: Term) -> Iterator[tuple[Term, Term]]:
    """Each proper subterm, and the whole with `new` in its place."""
    for at in range(1, len(term) if isinstance(term, tuple) else 0):
        for old, argument in [(term[at], new), *_rewrites(term[at], new)]:
            yield old, (*term[:at], argument, *term[at + 1 :])


def _results(source: Clause, target: Clause) -> Iterator[Clause]:
    """The inferences that use up a positive literal of `source`."""
    target = _applied(target, {name: f"{name}'" for name in _variables(target)})
    for at, (usable, used) in enumerate(source):
        for place, (positive, atom) in enumerate(target if usable else []):
            rest = source[:at] + source[at + 1 :] + target[:place] + target[place + 1 :]
            for form in _both_ways(used):
                if not positive and (bindings := _unifier(form, atom)) is not None:
                    yield _applied(rest, bindings)
                for old, rewritten in _rewrites(atom, form[2]) if form[0] == "=" else ():
                    if (bindings := _unifier(form[1], old)) is not None:
                        yield _applied([*rest, (positive, rewritten)], bindings)


def _same(first: Clause, second: Clause) -> bool:
    def as_set(clause: Clause) -> set[tuple[bool, frozenset[Term]]]:
        return {(positive, frozenset(_both_ways(atom))) for positive, atom in clause}

    names, others, wanted = _variables(first), _variables(second), as_set(second)
    renamings = permutations(others) if len(names) == len(others) else ()
    return any(as_set(_applied(first, dict(zip(names, order, strict=True)))) == wanted for order in renamings)


def proof_reconstruction(prompt: str, answer: str) -> bool:
    lines = re.findall(r"^(\d+)\. (axiom|derived): (.+)$", prompt, re.MULTILINE)
    clauses = {number: _clause(text) for number, _, text in lines}
    entries = [re.fullmatch(r"(\d+): (\d+), (\d+)", entry) for entry in answer.split("; ")]
    parents = {entry[1]: (entry[2], entry[3]) for entry in entries if entry}
    if len(parents) != len(entries) or set(parents) != {number for number, role, _ in lines if role == "derived"}:
        return False
    try:
        if not set(TopologicalSorter(parents).static_order()) <= set(clauses):
            return False
    except CycleError:
        return False
    steps = [(clauses[child], clauses[first], clauses[second]) for child, (first, second) in parents.items()]
    return all(
        any(_same(result, child) for result in (*_results(first, second), *_results(second, first)))
        for child, first, second in steps
    ) and all(_step_follows(pair, child) for child, *pair in steps)
