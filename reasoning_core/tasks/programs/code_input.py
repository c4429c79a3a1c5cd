"""Find an input for which a Python function returns a given value."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from string import ascii_lowercase

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import read_items, unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.programs.code_input_facts import SourceFacts
from reasoning_core.tasks.programs.code_input_steps import RULES, Undo, show_state, undo_from
from reasoning_core.tasks.programs.statements import NUMBERS, STRINGS, Function, Roles, State, Statement
from reasoning_core.tasks.programs.values import read_word

PHRASES = read_phrases(__file__)
VARIANTS = ("numbers", "string")
NUMBER_NAMES = ("abcd", "xyzw", "pqrs", "uvwx", "mnpq")
KEY_STATEMENTS = 3
ROUND_LENGTH = 9
COMFORTABLE = 200
"""A statement that gives a larger number is drawn again, a few times."""
REDRAWS = 6

_CALL = re.compile(r"f ?\((?P<arguments>[^()]*+)\)(?: ?(?:==?|->|returns) ?(?:\([-\d, ]*+\)|['\"][a-z]*+['\"]))?")
_ARGUMENT = re.compile(r"(?:[a-z]=)?[-+]?\d{1,30}", re.IGNORECASE | re.ASCII)


class Arguments(AnswerType[State]):
    """`7, 5`, `(7, 5)`, `f(7, 5)` or `b = 5, a = 7`; or one string. They are right if the function accepts them."""

    def read(self, problem: Function, text: str) -> State:
        text, names = without_latex(unwrap(text)), problem.names
        if call := _CALL.fullmatch(text):
            text = call["arguments"]
        text = re.sub(rf"^\(?{', ?'.join(names)}\)? ?= ?", "", text)
        if problem.takes_string:
            return (read_word(text),)
        items = [
            item.partition("=") for item in read_items(re.sub(" ?= ?", "=", text), _ARGUMENT, spaces_separate=True)
        ]
        values = {
            first.lower() if sign else name: int(value if sign else first)
            for name, (first, sign, value) in zip(names, items, strict=False)
        }
        if len(items) != len(names) or set(values) != set(names):
            raise Unreadable("not one integer for each parameter")
        return tuple(values[name] for name in names)

    def judge(self, problem: Function, answer: State, reference: State) -> Judgement:
        return Judgement(problem.accepts(answer))


def written(arguments: State) -> str:
    return ", ".join(map(repr, arguments))


def _forms_in_rounds(roles: Roles, length: int) -> Iterator[Sequence[str]]:
    """Rounds of strict, then mixing, then lossy statements.

    Going backwards, a lossy statement offers a choice, and a strict one can show it to be wrong. The mixing statements
    keep the two apart, so that a short look ahead does not tell which choice is right.
    """
    rounds = max(1, round(length / ROUND_LENGTH))
    for number in range(rounds):
        size = (length + number) // rounds
        strict, mixing = (size + 1) // 4, size // 2
        yield from [roles.strict] * strict + [roles.mixing] * mixing + [roles.lossy] * (size - strict - mixing)


def _key(body: Sequence[Statement]) -> str:
    return "; ".join([line.form.format(x="x", y="y", k=line.k, m=line.m) for line in body[:KEY_STATEMENTS]])


def _write_body(draw: Draw, roles: Roles, arguments: State, length: int) -> tuple[list[Statement], list[State]]:
    """Statements that assign to each variable in turn, and the states of their run."""

    def statement(forms: Sequence[str], place: int) -> Statement:
        return Statement(draw.choice(forms), place % len(arguments), draw.choice(roles.k), draw.choice(roles.m))

    def excess(line: Statement) -> int:
        after = line.run(states[-1])
        return max(0, abs(after[line.target]) - COMFORTABLE) if after and roles is NUMBERS else 0

    turns = enumerate(_forms_in_rounds(roles, length))
    opening = list(islice(turns, KEY_STATEMENTS))
    body = draw.in_split(lambda: [statement(forms, place) for place, forms in opening], _key)
    states = list(Function("", body, ()).states(arguments))
    for place, forms in turns:
        line = statement(forms, place)
        if excess(line):
            line = min([line, *[statement(forms, place) for _ in range(REDRAWS)]], key=excess)
        body.append(line)
        states.append(line.run(states[-1]) or ())
    return body, states


class CodeInput(Task[Function, State, Undo]):
    spec = Spec(
        name="code_input",
        version=1,
        golden="6025f352895ee7fe",
        summary="Find an input for which a Python function returns a given value.",
        level_changes="More statements, more of which lose information, and more parameters or a longer string.",
        grading="Any input that gives the value. The library runs its own statements on it, and never a reply.",
        trace_shows="The values before each statement, from the result back to the input.",
        auditor="reasoning_core.audit.programs:code_input",
        audited_by="CPython",
        probes="reasoning_core.probes.programs:CODE_INPUT",
        variants=VARIANTS,
        max_level=20,
    )
    problem_type = Function
    answer_type = Arguments()
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[Function, Undo]:
        arguments: State
        if draw.pick(*VARIANTS) == "numbers":
            roles, names = NUMBERS, draw.choice(NUMBER_NAMES)[: draw.whole(2 + draw.level / 10)]
            arguments = tuple([draw.between(-9, draw.whole(30 + 15 * draw.level)) for _ in names])
        else:
            roles, names = STRINGS, draw.choice("stw")
            arguments = ("".join(draw.sample(ascii_lowercase, draw.whole(5 + 0.4 * draw.level))),)
        body, states = _write_body(draw, roles, arguments, draw.whole(4.3 + 2.6 * draw.level))
        function = Function(names, body, states[-1])
        if function.accepts(function.result):
            raise Reject("the result is its own input")
        steps = [
            Undo(body[place].code(names), states[place + 1], (states[place],), cites=(done - 1,) if done else ())
            for done, place in enumerate(reversed(range(len(body))))
        ]
        return Solved(function, written(arguments), steps, range(len(steps)))

    def split_key(self, problem: Function) -> str:
        return _key(problem.body)

    def word(self, problem: Function, say: Say) -> str:
        wanted = say(PHRASES["string_input" if problem.takes_string else "number_input"])
        return say(PHRASES["code_input"], code=problem.source(), result=show_state(problem.result), wanted=wanted)

    def search(self, problem: Function) -> Search:
        found = yield from undo_from(problem, len(problem.body), problem.result)
        return written(found) if found else None

    def facts(self, problem: Function) -> Facts:
        return SourceFacts(problem)

    def variants_of(self, problem: Function) -> list[str]:
        return ["string" if problem.takes_string else "numbers"]


TASK = CodeInput()
