"""The brackets, names and sections of a PDDL file, and messages that say where a fault is."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

from lark import Lark, Token, Transformer, UnexpectedInput

from reasoning_core.core.errors import InputError

MAX_NAME = 500

_GRAMMAR = r"""
form: OPEN (form | WORD)* ")"
OPEN: "("
WORD: /\??[^\s();?]+/
%ignore /\s+|;[^\r\n]*/
"""
_NAME = re.compile(rf"\w[\w-]{{0,{MAX_NAME - 1}}}", re.ASCII)
LACKING = {
    word: feature
    for feature, words in {
        "disjunctive conditions": "or imply",
        "quantifiers": "forall exists",
        "conditional effects": "when",
        "numeric fluents other than action costs": "increase decrease assign scale-up scale-down < > <= >= + - * /",
        "durative actions": ":durative-action",
        "derived predicates": ":derived :axiom",
        "constraints and preferences": ":constraints preference",
        "processes and events": ":process :event",
        "nondeterministic effects": "oneof probabilistic unknown",
        "hierarchical tasks": ":task :method :htn",
    }.items()
    for word in words.split()
}


class Form(list["Item"]):
    """A bracketed list. Nothing here recurses into one, so any depth of nesting is safe."""

    line: int | None


Item: TypeAlias = Form | Token


class _Forms(Transformer[Token, Form]):
    def form(self, children: list[Item]) -> Form:
        form = Form(children[1:])
        form.line = children[0].line
        return form


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="form", parser="lalr", transformer=_Forms())


def fault(item: Item, message: str) -> InputError:
    return InputError(f"line {item.line}: {message}")


def head(item: Item) -> str:
    return str(item[0]) if isinstance(item, Form) and item and isinstance(item[0], Token) else ""


def unexpected(item: Item, expected: str) -> InputError:
    """Names the feature that `item` belongs to, if it is one that is lacking."""
    word = head(item) if isinstance(item, Form) else str(item)
    if isinstance(item, Form) and word in LACKING:
        return fault(item, f"{LACKING[word]} ({word}) are not supported")
    shown = f"({word[:40]} ...)" if isinstance(item, Form) else word[:40]
    return fault(item, f"expected {expected}, not {shown!r}")


def name_of(item: Item, prefix: str = "") -> str:
    if isinstance(item, Form) or not item.startswith(prefix) or not _NAME.fullmatch(item, len(prefix)):
        raise unexpected(item, "a ?variable" if prefix else f"a name (up to {MAX_NAME} of a-z, 0-9, - and _)")
    return str(item)


def definition(text: str, kind: str, known: Sequence[str]) -> tuple[Item, dict[str, Form], list[Form]]:
    """The name in `(define (KIND name) ...)`, its sections by keyword, and its actions."""
    if "(" not in text:
        raise InputError(f"expected the text of a PDDL file, not {text[:40]!r}")
    try:
        form = _parser().parse(text.removeprefix("\ufeff").lower())
    except UnexpectedInput as error:
        if getattr(error, "token", None) == "":
            raise InputError("a bracket is never closed") from None
        found = str(getattr(error, "token", "?"))[:40]
        raise InputError(f"line {error.line}: unexpected {found!r}; check the brackets of (define ...)") from None
    assert isinstance(form, Form)
    if head(form) != "define" or len(form) < 2 or head(form[1]) != kind or len(form[1]) != 2:
        raise fault(form, f"expected (define ({kind} NAME) ...)")
    sections: dict[str, Form] = {}
    actions = []
    for section in form[2:]:
        keyword = head(section)
        if not isinstance(section, Form) or keyword not in known:
            raise unexpected(section, f"one of {', '.join(known)}")
        if keyword == ":action":
            actions.append(section)
        elif sections.setdefault(keyword, section) is not section:
            raise fault(section, f"a second {keyword} section")
    assert isinstance(form[1], Form)
    return form[1][1], sections, actions
