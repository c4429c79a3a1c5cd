"""Probes of `code_execution`: each runs the program as a careless reader might take it."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from msgspec.structs import replace

from reasoning_core.core.errors import InputError, Undecided
from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.engines.interpreter import run
from reasoning_core.engines.program_reader import read_program
from reasoning_core.engines.programs import Assign, Call, For, If, Jump, Print, Program, Slice, Statement, While
from reasoning_core.tasks.code.code_execution import Listing
from reasoning_core.tasks.code.sampling import KEY_STATEMENTS

Block = list[Statement]

_QUOTED = re.compile(r"'[^']*+'")
_WORD = re.compile(r"'[^']*+'|[a-z]++")
_BOUND_NAME = re.compile(r"\b[a-z]++(?= = | in )|(?<=def )[a-z]++")
_PARAMETERS = re.compile(r"def \w++\((.*)\)")

# Every probe reads the same few thousand programs, and none changes them.
_read = lru_cache(maxsize=8_000)(read_program)


def _answer_if(misread: Callable[[Block], Block]) -> Callable[[Listing], str]:
    def answer(problem: Listing) -> str:
        program = _read(problem.source())
        try:
            result = run(Program(program.functions, misread(program.body)))
        except (Undecided, InputError):
            return ""
        return str(result.values[problem.variable]) if problem.variable else result.output

    return answer


def _keeping(wanted: Callable[[Statement, float], bool]) -> Callable[[Block], Block]:
    """Keep what defines or prints a variable, and the statements wanted for what they are and how far down they are."""

    def misread(body: Block) -> Block:
        kept, known = Block(), set[str]()
        for place, line in enumerate(body):
            defines = isinstance(line, Assign) and line.name not in known
            if defines or isinstance(line, Print) or wanted(line, place / len(body)):
                kept.append(line)
                known.update(line.effects)
        return kept

    return misread


def _everywhere(misread: Callable[[Statement], Block]) -> Callable[[Block], Block]:
    """Misread each statement of the main program, the innermost first."""

    def through(block: Block) -> Block:
        lines: Block = []
        for line in block:
            if isinstance(line, If):
                line = type(line)(line.test, through(line.body), through(line.otherwise))
            elif isinstance(line, For):
                line = For(line.name, line.source, through(line.body))
            elif isinstance(line, While):
                line = While(line.test, through(line.body))
            lines += misread(line)
        return lines

    return through


def _without_tests(line: Statement) -> Block:
    if isinstance(line, For):
        return [For(line.name, line.source, [*line.body, Jump("break")])]
    return line.body if isinstance(line, If | While) else [] if isinstance(line, Jump) else [line]


def _first_rounds(count: int, line: Statement) -> Block:
    if isinstance(line, For):
        return [Assign("_", "=", Call("list", [line.source])), For(line.name, Slice("_", None, count), line.body)]
    if isinstance(line, While):
        return [If(line.test, [*line.body, *_first_rounds(count - 1, line)])] if count else []
    return [line]


def _one_arm(holds: bool, line: Statement) -> Block:
    """A test that guards a `break` or `continue` is still made."""
    if not isinstance(line, If) or isinstance(line.body[0], Jump):
        return [line]
    return line.body if holds else line.otherwise


def _backwards_rounds(line: Statement) -> Block:
    if isinstance(line, For):
        return [For(line.name, line.source, line.body[::-1])]
    return [While(line.test, [*line.body[-2::-1], line.body[-1]])] if isinstance(line, While) else [line]


def _with_a_swap(body: Block) -> Block:
    """Exchange the two statements in the middle, or the nearest two that define nothing."""
    fixed = _keeping(lambda line, depth: False)(body)
    free = [not any(line is other for other in fixed) for line in body]
    pairs = [place for place in range(len(body) - 1) if free[place] and free[place + 1]]
    place = min(pairs, key=lambda place: abs(2 * place - len(body)), default=len(body) - 2)
    return [*body[:place], body[place + 1], body[place], *body[place + 2 :]]


def _only_integers(body: Block) -> Block:
    """Strings, lists and dictionaries keep their first values."""
    first = _keeping(lambda line, depth: False)(body)
    data = {line.name for line in first if isinstance(line, Assign) and re.search(r"= [\[{']|= str", line.code)}

    def unless_data(line: Statement) -> Block:
        stays = isinstance(line, If | For | While) or line in first or data.isdisjoint(line.effects)
        return [line] if stays else []

    return _everywhere(unless_data)(body)


def _without_calls(problem: Listing) -> str | None:
    calls = [f"{function.name}(" for function in _read(problem.source()).functions]
    probe = _answer_if(_keeping(lambda line, depth: not any(f" {call}" in line.code for call in calls)))
    return probe(problem) if calls else None


def _names_in(text: str) -> list[str]:
    """The variables and functions, in the order in which they first appear."""
    code = _QUOTED.sub("", text)
    bound = {*_BOUND_NAME.findall(code), *", ".join(_PARAMETERS.findall(code)).split(", ")} - {"not", "if"}
    return [word for word in dict.fromkeys(_WORD.findall(code)) if word in bound]


def _renamed(text: str, names: dict[str, str]) -> str:
    return _WORD.sub(lambda word: names.get(word[0], word[0]), text)


def _disguised(problem: Listing, rng: Rng) -> Listing:
    """The opening assignments are the only statements that can be reordered."""
    functions, gap, main = problem.source().rpartition("\n\n")
    lines = main.split("\n")
    text = functions + gap + "\n".join(rng.shuffled(lines[:KEY_STATEMENTS]) + lines[KEY_STATEMENTS:])
    names = dict(zip(old := _names_in(text), rng.shuffled(old), strict=True))
    return replace(problem, text=_renamed(text, names), variable=names.get(problem.variable, ""))


def _structure(problem: Listing) -> str:
    """What follows the opening, up to the prints, with no literals and with names by their first use."""
    functions, _, main = problem.source().rpartition("\n\n")
    work = "\n".join([functions, *main.partition("\nprint(")[0].split("\n")[KEY_STATEMENTS:]])
    names = set(_names_in(problem.source()))
    used = [word for word in dict.fromkeys(_WORD.findall(work)) if word in names]
    bare = re.sub(r"\d++", "0", _QUOTED.sub("''", work))
    return _renamed(bare, {name: f"v{place}" for place, name in enumerate(used)})


CODE_EXECUTION = Probes[Listing](
    fingerprints={
        "the first value of each variable": _answer_if(_keeping(lambda line, depth: False)),
        "skip branches and loops": _answer_if(_keeping(lambda line, depth: not isinstance(line, If | For | While))),
        "read straight down, as if there were no tests": _answer_if(_everywhere(_without_tests)),
    },
    weak_solvers={
        "run only the second half": _answer_if(_keeping(lambda line, depth: depth >= 0.5)),
        "run only the beginning and the end": _answer_if(_keeping(lambda line, depth: not 0.4 < depth < 0.7)),
        "stop each loop after two rounds": _answer_if(_everywhere(partial(_first_rounds, 2))),
        "stop each loop after three rounds": _answer_if(_everywhere(partial(_first_rounds, 3))),
        "stop each loop after four rounds": _answer_if(_everywhere(partial(_first_rounds, 4))),
        "take every `if`": _answer_if(_everywhere(partial(_one_arm, True))),
        "take every `else`": _answer_if(_everywhere(partial(_one_arm, False))),
        "run each loop's body backwards": _answer_if(_everywhere(_backwards_rounds)),
        "exchange two neighbouring statements": _answer_if(_with_a_swap),
        "follow only the integers": _answer_if(_only_integers),
        "skip calls": _without_calls,
    },
    disguised=_disguised,
    structure=_structure,
)
