"""Audit the context-free grammar tasks with lark's Earley parser."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken
from lark.lexer import Lexer
from lark.parsers.earley_forest import SymbolNode, TreeForestTransformer

from reasoning_core.audit.phrasebook import Phrasebook, Reading
from reasoning_core.core.errors import Unreadable

_PHRASEBOOK = Phrasebook.from_file("grammars")
_ABOUT_THE_GRAMMAR = {"layout", "rules", "start", "notation", "start_and_notation", "empty_string"}
_EMPTY = "ε"
_END = "END"
_FOREIGN = "FOREIGN"
"""The terminal of any token that the grammar does not have."""


class _Terminals(Lexer):
    """Reads the terminal names that `_Grammar` hands over."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, text: str) -> Any:  # type: ignore[override]
        return (Token(name, name, start_pos=place) for place, name in enumerate(text.split()))


class _Node(NamedTuple):
    name: str
    depth: int
    start: int
    end: int


class _Grammar:
    """The grammar of a prompt that says nothing but what defines it and what `meanings` allows."""

    def __init__(self, reading: Reading, *meanings: str) -> None:
        if strays := {sentence.meaning for sentence in reading} - {*_ABOUT_THE_GRAMMAR, *meanings}:
            raise Unreadable(f"sentences of another question: {sorted(strays)}")
        reading.one("start", "start_and_notation")
        reading.one("notation", "start_and_notation")
        lines = reading.every("rules")
        if any(_EMPTY in line["bodies"] for line in lines):
            reading.one("empty_string")
        self.rules = {
            line["head"]: [[word for word in body.split() if word != _EMPTY] for body in line["bodies"].split(" | ")]
            for line in lines
        }
        words = {word for bodies in self.rules.values() for body in bodies for word in body}
        self.tokens = sorted(words - set(self.rules))
        if len(lines) != len(self.rules) or "S" not in self.rules or any(token.isupper() for token in self.tokens):
            raise Unreadable("a nonterminal has two lines or none")
        self._check_derivations()
        self._terminals = {token: f"T{place}" for place, token in enumerate(self.tokens)}
        self._parser = self._build_parser()

    def _check_derivations(self) -> None:
        """Lark miscounts where a symbol derives itself alone, and prefixes mean little if one derives nothing."""
        if self._closure(set(self.tokens)) != {*self.tokens, *self.rules}:
            raise Unreadable("a nonterminal derives no string")
        empty = self._closure(set())
        alone = {
            (head, word)
            for head, bodies in self.rules.items()
            for body in bodies
            for place, word in enumerate(body)
            if empty.issuperset(body[:place] + body[place + 1 :])
        }
        for _ in self.rules:
            alone |= {(head, last) for head, middle in alone for other, last in alone if middle == other}
        if any(head == word for head, word in alone):
            raise Unreadable("a nonterminal derives itself alone")

    def _closure(self, known: set[str]) -> set[str]:
        for _ in self.rules:
            known |= {head for head, bodies in self.rules.items() if any(map(known.issuperset, bodies))}
        return known

    def _build_parser(self) -> Lark:
        """A parser of the language's strings, each followed by END."""
        names = self._terminals | {head: f"n{head.lower()}" for head in self.rules}
        lines = [f"%declare {_END} {' '.join(self._terminals.values())}", f"start: ns {_END}"]
        for head, bodies in self.rules.items():
            lines.append(f"{names[head]}: {' | '.join(' '.join(names[word] for word in body) for body in bodies)}")
        return Lark("\n".join(lines), lexer=_Terminals, ambiguity="forest", ordered_sets=False)

    def _parse(self, tokens: list[str], last: str) -> Any:
        return self._parser.parse(" ".join([*(self._terminals.get(token, _FOREIGN) for token in tokens), last]))

    def forest(self, tokens: list[str]) -> Any:
        try:
            return self._parse(tokens, _END)
        except UnexpectedInput:
            return None

    def following(self, prefix: list[str]) -> list[str]:
        """What the parser expects where a foreign token follows the prefix."""
        expected: set[str] = set()
        try:
            self._parse(prefix, _FOREIGN)
        except UnexpectedToken as error:
            if error.token.start_pos == len(prefix):
                expected = error.expected
        return [token for token, name in (self._terminals | {_END: _END}).items() if name in expected]


def _verdict(forest: Any) -> str:
    if forest is None:
        return "unparsable"
    nodes, seen = [forest], {id(forest)}
    for node in nodes:
        first, *others = node.children
        if others:
            return "ambiguous"
        fresh = [child for child in first.children if isinstance(child, SymbolNode) and id(child) not in seen]
        seen.update(map(id, fresh))
        nodes += fresh
    return "unambiguous"


def _name(tree: Tree[Token]) -> str:
    return str(tree.data).removeprefix("n").upper()


def _bracketed(tree: Any, tokens: list[str]) -> str:
    if isinstance(tree, Token):
        return tokens[tree.start_pos or 0]
    return f"({_name(tree)} {' '.join(_bracketed(child, tokens) for child in tree.children) or _EMPTY})"


def _nodes_over(tree: Any, place: int, depth: int = 0) -> Iterator[_Node]:
    """The nodes above the token at this place, counted from 0."""
    covered = [token.start_pos for token in tree.scan_values(lambda _: True)] if isinstance(tree, Tree) else []
    if place in covered:
        yield _Node(_name(tree), depth, min(covered), max(covered) + 1)
        for child in tree.children:
            yield from _nodes_over(child, place, depth + 1)


def _tokens(reading: Reading, meaning: str) -> list[str]:
    return reading.one(meaning).slots["tokens"].split()


def parsability(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    reading.one("ask_verdict")
    return answer == _verdict(_Grammar(reading, "string", "ask_verdict").forest(_tokens(reading, "string")))


def parsing(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    question, tokens = reading.one("ask_tree", "ask_node"), _tokens(reading, "string")
    definitions = ["empty_node"] if question.meaning == "ask_tree" else ["one_tree", "span"]
    forest = _Grammar(reading, "string", question.meaning, *definitions).forest(tokens)
    if _verdict(forest) != "unambiguous":
        return False
    tree = TreeForestTransformer().transform(forest).children[0]  # type: ignore[no-untyped-call]
    if question.meaning == "ask_tree":
        bracketed = _bracketed(tree, tokens)
        if _EMPTY in bracketed:
            reading.one("empty_node")
        return answer == bracketed
    reading.one("span")
    nodes = _nodes_over(tree, int(question.slots["position"]) - 1)
    depth = int(question.slots["depth"])
    return answer in [f"{node.name}[{node.start}:{node.end}]" for node in nodes if node.depth == depth]


def continuation(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    reading.one("ask_next_tokens")
    following = _Grammar(reading, "prefix", "ask_next_tokens").following(_tokens(reading, "prefix"))
    return sorted(answer.split(", ")) == sorted(following)


def _count(times: str) -> int:
    return 1 if times == "once" else int(times.removesuffix(" times"))


def grammar_generation(prompt: str, answer: str) -> bool:
    reading, tokens = _PHRASEBOOK.read(prompt), answer.split(" ")
    question = reading.one("ask_string", "ask_unnumbered_string")
    reading.one("ask_string", "numbering")
    grammar = _Grammar(reading, question.meaning, "numbering", "length", "token_at", "at_least")
    token_at = dict(enumerate(tokens, 1))
    return (
        len(tokens) == int(reading.one("length").slots["length"])
        and all(token_at.get(int(said["position"])) == said["token"] for said in reading.every("token_at"))
        and all(tokens.count(said["token"]) >= _count(said["times"]) for said in reading.every("at_least"))
        and grammar.forest(tokens) is not None
    )
