"""Audit the automata tasks with automata-lib and lark, which take no part in generating them."""

from collections import deque
from functools import cache

from automata.fa.dfa import DFA
from automata.fa.nfa import NFA
from lark import Lark, UnexpectedInput, UnexpectedToken

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Unreadable

_RELATIONS = Phrasebook.from_file("regex_relations")
_RUNS = Phrasebook.from_file("automaton_run")
_BRACKETS = Phrasebook.from_file("bracket_completion")

_SIGNS = {"|": "alternation", "*": "zero_or_more", "+": "one_or_more", "?": "zero_or_one"}
_CELLS = {"asks_for_state": "moves", "asks_for_output": "writes", "asks_for_value": "computes"}
_INSTRUCTIONS = {
    "push": "puts_on_top",
    "add": "sums_top_two_mod_ten",
    "roll": "moves_bottom_to_top",
    "swap": "exchanges_top_two",
    "copy": "duplicates_top",
}
_NESTING = """
start: pair*
pair: "(" pair* ")" | "[" pair* "]" | "{" pair* "}" | "<" pair* ">"
"""


def _only(book: Phrasebook, text: str, *meanings: str) -> tuple[str, dict[str, str]]:
    """The meaning and slots of a text that must be one sentence."""
    reading = book.read(text)
    if len(reading) != 1:
        raise Unreadable(f"not one known sentence: {text[:80]!r}")
    return reading.one(*meanings)


def regex_relations(prompt: str, answer: str) -> bool:
    question, slots = _only(
        _RELATIONS, prompt, "asks_if_equal", "asks_if_a_is_within_b", "asks_for_shortest_difference"
    )
    _, notation = _only(_RELATIONS, slots["notation"], "matches_are_whole")
    defined = {_only(_RELATIONS, sign, *_SIGNS.values())[0] for sign in notation["signs"].split("; ")}
    if any(sign in slots["a"] + slots["b"] and meaning not in defined for sign, meaning in _SIGNS.items()):
        raise Unreadable("a sign is used and not defined")
    letters = {character for character in slots["a"] + slots["b"] if character.isalpha()}
    a, b = (DFA.from_nfa(NFA.from_regex(slots[name], input_symbols=letters)) for name in "ab")
    if question == "asks_for_shortest_difference":
        difference = a ^ b
        return bool(difference.accepts_input(answer) and len(answer) == difference.minimum_word_length())
    holds = a == b if question == "asks_if_equal" else a.issubset(b)
    return answer == ("yes" if holds else "no")


def _cells(table: str, meaning: str) -> dict[str, dict[str, dict[str, str]]]:
    """What the table says for each state and symbol."""
    states = {}
    for line in table.split("\n"):
        _, slots = _only(_RUNS, line, "line")
        cells = [_only(_RUNS, cell, meaning)[1] for cell in slots["cells"].split("; ")]
        by_symbol = {cell["symbol"]: cell for cell in cells}
        if slots["state"] in states or len(by_symbol) != len(cells):
            raise Unreadable(f"a transition is given twice: {line!r}")
        states[slots["state"]] = by_symbol
    return states


def automaton_run(prompt: str, answer: str) -> bool:
    question, slots = _only(_RUNS, prompt, *_CELLS)
    table, symbols = _cells(slots["table"], _CELLS[question]), slots["input"].split()
    machine = DFA(
        states=set(table),
        input_symbols={symbol for cells in table.values() for symbol in cells},
        transitions={state: {symbol: cell["target"] for symbol, cell in table[state].items()} for state in table},
        initial_state=slots["start"],
        final_states=set(table),
    )
    *before, last = machine.read_input_stepwise(symbols)
    taken = [table[state][symbol] for state, symbol in zip(before, symbols, strict=True)]
    if question == "asks_for_state":
        return bool(answer == last)
    if question == "asks_for_output":
        return answer == "".join(cell["digit"] for cell in taken)
    value = int(slots["value"])
    for cell in taken:
        value = value + int(cell["operand"]) if cell["operation"] == "add" else value * int(cell["operand"])
    return answer == str(value % int(slots["modulus"]))


@cache
def _nesting() -> Lark:
    return Lark(_NESTING, parser="lalr", lexer="basic")


def _first_fault(brackets: str) -> int | None:
    """The place, from 1, at which the parser stops. It is past the end if a bracket stays open."""
    try:
        _nesting().parse(brackets)
    except UnexpectedInput as error:
        ran_out = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        return len(brackets) + 1 if ran_out else error.column
    return None


def _final_stack(slots: dict[str, str]) -> str | None:
    """The digits that the program leaves, or None if it runs out of them."""
    defined = {_only(_BRACKETS, line, *_INSTRUCTIONS.values())[0] for line in slots["definitions"].split("\n")}
    stack = deque(map(int, slots["stack"].split()))
    for name, *operand in map(str.split, slots["program"].split(", ")):
        if (meaning := _INSTRUCTIONS[name]) not in defined:
            raise Unreadable(f"{name} is used and not defined")
        try:
            match meaning:
                case "puts_on_top":
                    stack.append(int(operand[0]))
                case "sums_top_two_mod_ten":
                    stack.append((stack.pop() + stack.pop()) % 10)
                case "moves_bottom_to_top":
                    stack.rotate(-1)
                case "exchanges_top_two":
                    stack.extend([stack.pop(), stack.pop()])
                case "duplicates_top":
                    stack.append(stack[-1])
        except IndexError:
            return None
    return " ".join(map(str, stack))


def bracket_completion(prompt: str, answer: str) -> bool:
    question, slots = _only(_BRACKETS, prompt, "asks_for_closers", "asks_for_first_mismatch", "asks_for_stack")
    if question == "asks_for_stack":
        return answer == _final_stack(slots)
    brackets = slots["brackets"].replace(" ", "")
    if question == "asks_for_closers":
        # An ending that has only closers is the shortest, and there is at most one.
        ending = answer.replace(" ", "")
        return set(ending) <= set(")]}>") and _first_fault(brackets + ending) is None
    place = _first_fault(brackets)
    return place is not None and place <= len(brackets) and answer == str(place)
