"""Run a finite automaton, a transducer, or a machine whose modes change a value, on an input."""

import re
from typing import Annotated, Any, Literal

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType, Number
from reasoning_core.core.answers import read_label, unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.fields import Field, Integer, Slip, Slipping
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.automata.machines import ALPHABETS, Machine, draw_machine, word_key
from reasoning_core.kits.automata.runs import DigitString, Move, Moves, after
from reasoning_core.tasks.automata.facts import MachineFacts

PHRASES = read_phrases(__file__)
Question = Literal["state", "transducer", "modes"]
QUESTIONS: tuple[Question, ...] = ("state", "transducer", "modes")
OUTPUTS = (1, 2, 3, 4)
# Modulo a prime, neither operation ever takes two values to the same one.
MODULI = (11, 13, 17, 19)

State = Annotated[str, Field("[A-Z]", read=str.upper)]


class Operation(Struct, frozen=True):
    sign: Literal["+", "*"]
    number: int


OPERATIONS = [Operation("+", number) for number in range(1, 9)] + [Operation("*", number) for number in range(2, 6)]


class Run(Struct, frozen=True, omit_defaults=True):
    """`outputs` and `operations` are laid out like the machine's `targets`."""

    question: Question
    machine: Machine
    word: str
    outputs: list[list[int]] = []
    operations: list[list[Operation]] = []
    modulus: int = 0
    value: int = 0


def _other_state(state: str, at: Slipping) -> str:
    return str(at.rng.choice(at.problem.machine.states.replace(state, "")))


STATE_SLIPS: dict[str, Slip] = {"next_state": _other_state}


class Transition(Move):
    """the next symbol of the input, with the state before it and the state after"""

    form = "Symbol {place} is {symbol}: {state} -> {next_state}."
    slips = STATE_SLIPS

    symbol: Annotated[str, Field("[a-z]", read=str.lower)]
    state: State
    next_state: State


def _other_digit(digit: int, at: Slipping) -> int:
    return at.rng.choice([other for other in OUTPUTS if other != digit])


class Output(Transition):
    """the same for a transducer, with the digit that it writes"""

    form = "Symbol {place} is {symbol}: {state} -> {next_state}, writing {digit}."
    slips = {**STATE_SLIPS, "digit": _other_digit}

    digit: Integer


def _other_value(value: int, at: Slipping) -> int:
    return int((value + at.rng.choice((-2, -1, 1, 2))) % at.problem.modulus)


class Update(Transition):
    """the same for a machine with modes, with the operation on its value"""

    form = (
        "Symbol {place} is {symbol}: {state} -> {next_state}, and ({value} {sign} {number}) mod {modulus} = {result}."
    )
    slips = {**STATE_SLIPS, "result": _other_value}

    value: Integer
    sign: Annotated[str, Field("[+*]")]
    number: Integer
    modulus: Integer
    result: Integer


def solve(problem: Run) -> Solved[Run, Move]:
    machine, value, modulus = problem.machine, problem.value, problem.modulus
    names, state = machine.states, machine.start
    moves: list[Move] = []
    written = ""
    for place, symbol in enumerate(problem.word, 1):
        column = machine.symbols.index(symbol)
        target = machine.targets[column][state]
        if problem.operations:
            operation = problem.operations[column][state]
            sign, number = operation.sign, operation.number
            result = (value + number if sign == "+" else value * number) % modulus
            moves.append(
                Update(
                    place, symbol, names[state], names[target], value, sign, number, modulus, result, cites=after(place)
                )
            )
            value = result
        elif problem.outputs:
            digit = problem.outputs[column][state]
            moves.append(Output(place, symbol, names[state], names[target], digit, cites=after(place)))
            written += str(digit)
        else:
            moves.append(Transition(place, symbol, names[state], names[target], cites=after(place)))
        state = target
    answer = str(value) if problem.operations else written or names[state]
    return Solved(problem, answer, moves, range(len(moves)))


class StateName(AnswerType[str]):
    def read(self, problem: Run, text: str) -> str:
        name = re.sub(r"^(?:in )?(?:the )?(?:final )?state ", "", without_latex(unwrap(text)), flags=re.IGNORECASE)
        return read_label(name, problem.machine.states)


ANSWER_TYPES: dict[Question, AnswerType[Any]] = {
    "state": StateName(),
    "transducer": DigitString(),
    "modes": Number(),
}


def _rules(problem: Run, say: Say) -> str:
    """One line for each state."""
    machine, lines = problem.machine, []
    phrase = PHRASES[f"{problem.question}_rule"]
    for state, name in enumerate(machine.states):
        rules = []
        for column, symbol in enumerate(machine.symbols):
            effect: int | str = ""
            if problem.operations:
                operation = problem.operations[column][state]
                effect = f"{'add' if operation.sign == '+' else 'multiply by'} {operation.number}"
            elif problem.outputs:
                effect = problem.outputs[column][state]
            rules.append(
                say(phrase, symbol=symbol, target=machine.states[machine.targets[column][state]], effect=effect)
            )
        lines.append(say(PHRASES["rules"], state=name, rules="; ".join(rules)))
    return "\n".join(lines)


class AutomatonRun(Task[Run, Any, Move]):
    spec = Spec(
        name="automaton_run",
        version=1,
        golden="811ec8e8056002f3",
        summary="Run a finite automaton, a transducer or a machine with modes on an input.",
        level_changes="A longer input, and more states.",
        grading="The final state, the digits written or the final value.",
        trace_shows="Every transition, with what it writes or computes.",
        auditor="reasoning_core.audit.automata:automaton_run",
        audited_by="automata-lib",
        probes="reasoning_core.probes.automata:AUTOMATON_RUN",
        variants=QUESTIONS,
        max_level=20,
    )
    problem_type = Run
    trace_rules = Kinds(lambda run: Moves(run, solve(run).steps, len(run.word)), Transition, Output, Update)

    def sample(self, draw: Draw) -> Solved[Run, Move]:
        question, symbols, choice = draw.pick(*QUESTIONS), draw.choice(ALPHABETS), draw.choice
        length = draw.whole(7 + 3.8 * draw.level) + draw.below(4)
        word = draw.in_split(lambda: "".join([choice(symbols) for _ in range(length)]), word_key)
        size = draw.whole((3 if question == "modes" else 6) + 0.45 * draw.level)
        machine = draw_machine(draw, size, symbols)
        if question == "state":
            return solve(Run(question, machine, word))
        if question == "transducer":
            return solve(Run(question, machine, word, [[choice(OUTPUTS) for _ in range(size)] for _ in symbols]))
        operations, modulus = [[choice(OPERATIONS) for _ in range(size)] for _ in symbols], choice(MODULI)
        return solve(Run(question, machine, word, operations=operations, modulus=modulus, value=draw.below(modulus)))

    def split_key(self, problem: Run) -> str:
        return word_key(problem.word)

    def facts(self, problem: Run) -> Facts:
        values = [move.result for move in solve(problem).steps if isinstance(move, Update)]
        values = values and [problem.value, *values]
        return MachineFacts(problem.machine, problem.word, problem.outputs, values, problem.modulus)

    def word(self, problem: Run, say: Say) -> str:
        machine = problem.machine
        return say(
            PHRASES[problem.question],
            rules=_rules(problem, say),
            start=machine.states[machine.start],
            word=" ".join(problem.word),
            value=problem.value,
            modulus=problem.modulus,
        )

    def variants_of(self, problem: Run) -> list[str]:
        return [problem.question]

    def answer_type_of(self, problem: Run) -> AnswerType[Any]:
        return ANSWER_TYPES[problem.question]

    def candidates(self, problem: Run) -> list[str]:
        return list(problem.machine.states) if problem.question == "state" else []


TASK = AutomatonRun()
