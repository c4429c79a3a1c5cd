"""Audit the tasks on rules and causes: clingo runs the rules, and networkx reads the causal graphs."""

import re

import networkx as nx

from reasoning_core.audit.answer_sets import answer_sets
from reasoning_core.audit.phrasebook import Phrasebook, Reading
from reasoning_core.core.errors import Unreadable

_DEFAULTS = Phrasebook.from_file("defeasible_deduction")
_ABDUCTION = Phrasebook.from_file("abduction")
_CAUSES = Phrasebook.from_file("causal_structure")

_DEFEASIBLE_LOGIC = """
opposed(yes(T), no(T)) :- rule(_, yes(T)).
opposed(no(T), yes(T)) :- rule(_, no(T)).
applies(R) :- rule(R, _); shown(C) : needs(R, C); not shown(E) : unless(R, E).
clash(R, S) :- applies(R), applies(S), rule(R, L), rule(S, M), opposed(L, M).
resisted(R) :- clash(R, S), not beats(R, S).
shown(L) :- applies(R), rule(R, L), not resisted(R).
shown(L) :- fact(L).
% No prompt says how a fact fares against a rule, or how priorities settle a clash of three rules.
:- applies(R), rule(R, L), opposed(L, M), fact(M).
:- clash(R, S), beats(R, S), resisted(R).
verdict("True") :- claim(L, _), shown(L).
verdict("False") :- claim(_, L), shown(L).
verdict("Unknown") :- claim(L, M), not shown(L), not shown(M).
#show verdict/1.
"""
_ONE_ASSUMPTION = """
{ assumed(O) : option(O, _, _) } 1.
is(P, L) :- assumed(O), option(O, P, L).
contradiction :- is(P, yes(T)), is(P, no(T)).
:- goal(P, L), not is(P, L), not contradiction.
#show assumed/1. #show contradiction/0.
"""


def _literal(trait: str) -> str:
    sign = "no" if trait.startswith("not ") else "yes"
    return f'{sign}("{trait.removeprefix("not ")}")'


def _opposite(trait: str) -> str:
    return trait.removeprefix("not ") if trait.startswith("not ") else f"not {trait}"


def _asked(reading: Reading, subject: str, instruction: str) -> dict[str, str]:
    """The slots of the question, which is one sentence, or a subject with an instruction somewhere else."""
    asked = reading.one("question", subject)
    reading.one("question", instruction)
    return asked.slots


def defeasible_deduction(prompt: str, answer: str) -> bool:
    reading = _DEFAULTS.read(prompt)
    claim, facts, rules = _asked(reading, "claim", "judge_the_claim"), reading.every("fact"), reading.every("rule")
    priorities = reading.every("priority")
    has_exceptions = any("exception" in rule for rule in rules)
    reading.one("exceptions_must_be_shown_too", *([] if has_exceptions else ["conditions_must_be_shown"]))
    reading.one("priorities_settle_conflicts", *([] if priorities else ["conflicts_settle_nothing"]))
    if any(fact["name"] != claim["name"] for fact in facts):
        raise Unreadable("a fact is about someone other than the subject of the claim")
    program = [_DEFEASIBLE_LOGIC, f"claim({_literal(claim['trait'])}, {_literal(_opposite(claim['trait']))})."]
    program += [f"fact({_literal(fact['trait'])})." for fact in facts]
    program += [f"beats({priority['stronger']}, {priority['weaker']})." for priority in priorities]
    for rule in rules:
        program.append(f"rule({rule['number']}, {_literal(rule['trait'])}).")
        program += [f"needs({rule['number']}, {_literal(trait)})." for trait in rule["conditions"].split(" and ")]
        if "exception" in rule:
            program.append(f"unless({rule['number']}, {_literal(rule['exception'])}).")
    return answer_sets("\n".join(program)) == [{f'verdict("{answer}")'}]


def _strict_rule(rule: dict[str, str], tie: str) -> str:
    """What is known of the person `Known` gives a trait to the person `Concluded`, where `tie` joins them."""
    conditions = [f"is(Known, {_literal(trait)})" for trait in rule["conditions"].split(" and is ")]
    return f"is(Concluded, {_literal(rule['trait'])}) :- {', '.join(conditions)}, {tie.format_map(rule)}."


def abduction(prompt: str, answer: str) -> bool:
    """The answer's option alone gives the goal, the goal needs an option, and no option leads to a contradiction."""
    reading = _ABDUCTION.read(prompt)
    goal = _asked(reading, "goal", "give_the_option")
    program = [_ONE_ASSUMPTION, f'goal("{goal["name"]}", {_literal(goal["trait"])}).']
    program += [f'is("{fact["name"]}", {_literal(fact["trait"])}).' for fact in reading.every("fact")]
    program += ['tie("{name}", "{verb}", "{other}").'.format_map(tie) for tie in reading.every("tie")]
    for option in reading.every("option"):
        name, trait = option["name"], option["trait"]
        program.append(f'option("{name} is {trait}", "{name}", {_literal(trait)}).')
    for meaning, tie in {
        "rule_about_one_person": "Concluded = Known",
        "rule_from_object_to_subject": 'tie(Concluded, "{verb}", Known)',
        "rule_from_subject_to_object": 'tie(Known, "{verb}", Concluded)',
    }.items():
        program += [_strict_rule(rule, tie) for rule in reading.every(meaning)]
    return answer_sets("\n".join(program)) == [{f'assumed("{answer}")'}]


def _direction(graph: nx.DiGraph, cause: str, effect: str, held: set[str]) -> str | None:
    """How the effect moves, if every directed path that avoids the held quantities moves it the same way."""
    signed = nx.DiGraph()
    signed.add_node((cause, 1))
    for tail, head, sign in graph.edges(data="sign"):
        if sign is None:
            raise Unreadable(f"the link from {tail} to {head} has no sign")
        if head not in held:
            signed.add_edges_from(((tail, move), (head, move * sign)) for move in (1, -1))
    reached = nx.descendants(signed, (cause, 1))
    moves = [word for word, move in (("rises", 1), ("falls", -1)) if (effect, move) in reached]
    return moves[0] if len(moves) == 1 else None


def causal_structure(prompt: str, answer: str) -> bool:
    reading, graph = _CAUSES.read(prompt), nx.DiGraph()
    reading.one("no_other_links")
    for meaning, sign in (("link", None), ("positive_link", 1), ("negative_link", -1)):
        for link in reading.every(meaning):
            graph.add_edge(link["cause"].lower(), link["effect"].lower(), sign=sign)
    kind, asked = reading.one("dependence", "adjustment", "sign")
    cause, effect = asked["cause"].lower(), asked["effect"].lower()
    given = set(re.split(", | and ", asked["given"].lower()))
    if not nx.is_directed_acyclic_graph(graph) or not {cause, effect, *given} <= set(graph) or given & {cause, effect}:
        raise Unreadable("the links form a cycle, or the question does not fit them")
    if kind == "sign":
        return answer == _direction(graph, cause, effect, given)
    if kind == "dependence":
        return answer == ("no" if nx.is_d_separator(graph, cause, effect, given) else "yes")
    has_descendant = bool(given & nx.descendants(graph, cause))
    graph.remove_edges_from(list(graph.out_edges(cause)))
    return answer == ("yes" if not has_descendant and nx.is_d_separator(graph, cause, effect, given) else "no")
