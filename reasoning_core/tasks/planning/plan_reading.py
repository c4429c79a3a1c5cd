"""Read plans as models and planners write them."""

import re

from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.tasks.planning.strips import Action, World

NAME = r"\w(?:\w|-(?!>))*+"
_WORDS = re.compile(NAME)
_ARGUMENTS = rf"(?:[\s,\"']*+{NAME})*+[\s\"']*+"
_ACTION = re.compile(rf"\(\s*+(?P<inside>{NAME}){_ARGUMENTS}\)|(?P<before>{NAME})(?P<call>\s*+\({_ARGUMENTS}\))?")
_ARGUMENT = re.compile(rf"[\s,]++({NAME})")
_NUMBER = r"\d++(?:\.\d++)?"
# What may stand around actions: numbering, a planner's times and costs, arrows, punctuation, and `(plan ...)`.
_GAP = re.compile(
    rf"(?:\[{_NUMBER}\]|\({_NUMBER}\)|(?:(?:step|action)\s*+)?{_NUMBER}\**+[:.)\s]"
    r"|->|=>|\\(?:to|rightarrow|quad)\b"
    r"""|[-\s,."'`*$\[\]\\•→]|(?:and|then)(?=[\s,])"""
    r"|\((?::?plan)?(?=\s*+(?:\(|$))|\))*+"
)
_HEADING = re.compile(r"[^();:\n]{0,200}\bplan\b[^();:\n]{0,200}:")
_STATED_COST = re.compile(rf"(?<![\w-])(?:total[ -])?cost[ *]*+(?:[:=]|is )?[ *]*+{_NUMBER}(?![\w-])")
_HEDGE = re.compile(r"\s*+(?:or|maybe|perhaps|alternatively)\b")


def read_plan(text: str, world: World) -> list[Action]:
    """The actions in `text`, in order. Each names a schema of `world`, and may still be wrong in any other way."""
    text = without_latex(unwrap(text.removeprefix("\ufeff"))).lower()
    if heading := _HEADING.match(text):
        text = text[heading.end() :]
    if world.problem.minimizes_cost and "cost" not in world.schemas and "cost" not in world.objects:
        # A cost noted beside an action or below the plan is no part of the answer.
        text = re.sub(r"\(\s*+\)", " ", _STATED_COST.sub("", text))
    plan = []
    for line in text.splitlines():
        first, *others = line.split(";")
        actions = read_actions(first, world)
        # A semicolon starts a comment, unless it stands between actions that are written alike.
        for other in others if actions else ():
            if _HEDGE.match(other):
                raise Unreadable("more than one plan")
            if ("(" in other) != ("(" in first):
                break
            try:
                actions += read_actions(other, world)
            except Unreadable:
                break
        plan += actions
    if not plan:
        raise Unreadable("no actions")
    return plan


def read_actions(line: str, world: World) -> list[Action]:
    """Any number of `(move a b)`, `move(a, b)` and `move a b`, in lower case."""
    actions = []
    position = _after_gap(line, 0)
    while position < len(line):
        match = _ACTION.match(line, position)
        if match is None or (name := match["inside"] or match["before"]) not in world.schemas:
            raise Unreadable(f"not an action: {line[position : position + 40]!r}")
        words, position = _WORDS.findall(match[0]), match.end()
        takes = len(world.schemas[name].parameters)
        if match["call"] and not takes and match["call"][0].isspace() and len(words) > 1:
            # In `wait (move a b)` and `wait (1)`, the brackets hold no arguments.
            words, position = [name], match.end("before")
        elif not match["inside"] and not match["call"]:
            for _ in range(takes):
                argument = _ARGUMENT.match(line, position)
                if argument is None or argument[1] not in world.objects:
                    raise Unreadable(f"{name} is not followed by {takes} objects")
                words.append(argument[1])
                position = argument.end()
        actions.append(" ".join(words))
        position = _after_gap(line, position)
    return actions


def _after_gap(line: str, position: int) -> int:
    gap = _GAP.match(line, position)
    return gap.end() if gap else position
