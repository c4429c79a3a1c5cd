"""What a causal diagram decides of free text: arrows and their signs, trails, what is given, and what moves how."""

import re
from collections.abc import Iterator
from functools import cached_property

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import any_of, are_subjects, is_concluded, series, starts_clause, subjects
from reasoning_core.kits.statements import END, NEGATION, LabelFacts, decided
from reasoning_core.tasks.inference.trails import SIGN, Diagram, Study, Triple

# The forms read a sentence in which each quantity is marked, as in `@tea`.
_NODE = r"@\w++"
_RISES, _FALLS = "rises?|increases?|(?:goes|go) up|up|↑", "falls?|decreases?|drops?|(?:goes|go) down|down|↓"
_RAISES, _LOWERS = "raises|increases|boosts|pushes up", "lowers|decreases|reduces|curbs|pushes down"
_GIVEN = (
    "given|observed|conditioned on|adjusted for|controlled(?: for)?|held (?:fixed|constant)|fixed"
    "|in (?:the|our) (?:conditioning |adjustment |given )?set"
)
_SIGN = r"(?: ?\([-+]\))?"
_TRAIL = re.compile(rf"{_NODE}(?: ?(?:→|←|->|<-) ?{_NODE})++")
_ROLE = re.compile(
    rf"{subjects(_NODE)}(?:,? which)? (?:is|are) (?:both |also )?(?P<denied>not )?"
    rf"(?:(?P<given>{_GIVEN})|a (?P<non>non-?)?collider(?: (?:here|there|on (?:it|th\w++ (?:path|trail))))?){END}"
)
_BLOCKED = re.compile(rf"\bblocked (?:by|at) (?:(?:conditioning on|controlling for|adjusting for) )?({_NODE}){END}")
_MOVE = re.compile(
    rf"(?P<node>{_NODE}) ?(?:also |then |must |will )?(?:(?P<rises>{_RISES})|{_FALLS})(?:{END}|(?= (?:→|⇒|->)))"
)
_EFFECT = re.compile(
    rf"(?:(?:(?P<up>(?i:raising|increasing|higher|more))|(?P<down>(?i:lowering|reducing|lower|less))) )?"
    rf"(?P<cause>{_NODE}) (?:directly )?(?:(?P<raises>{_RAISES})|(?P<lowers>{_LOWERS})|affects|drives|causes"
    rf"|influences|(?P<back>responds to)|pushes(?= {_NODE} (?:up|down))) (?P<effect>{_NODE})(?P<way> up| down)?{END}"
)
_KIN = r"(?P<kin>parent|child|descendant|ancestor)(?:s|ren)?"
_RELATIVES = [
    re.compile(form + END)
    for form in (
        rf"(?i:(?:the )?(?:only )?{_KIN}) of (?P<node>{_NODE})(?: is| are|:) (?P<subjects>{series(_NODE)})",
        rf"(?P<node>{_NODE})(?:'s (?:only )?| has (?:the )?){_KIN}(?: is| are|:)? (?P<subjects>{series(_NODE)})",
        rf"(?P<subjects>{_NODE})(?:,? which)? is (?P<denied>not )?(?:an?|the) {_KIN} of (?P<node>{_NODE})",
    )
]


class DiagramFacts(LabelFacts):
    def __init__(self, study: Study) -> None:
        self._diagram = Diagram(study)
        self._nodes = {f"@{node.lower()}": node for node in self._diagram.near}
        self._lowers = {(arrow.cause, arrow.effect): arrow.lowers for arrow in study.arrows}
        self._quantity = re.compile(
            rf"(?i:\bthe )?(?i:\b(?:protein|signal|hormone) )?({any_of(self._diagram.near)})"
            r"(?: (?:price|count|demand|level)s?\b)?"
        )

    @cached_property
    def _rises(self) -> dict[str, bool]:
        study = self._diagram.study
        changes = self._diagram.changes().values() if study.question == SIGN else ()
        return {change.effect: change.effect_rises for change in changes if change} | {study.source: True}

    def statements(self, sentence: str) -> Iterator[Statement]:
        marked = self._quantity.sub(lambda named: f"@{named[1].lower()}", sentence.replace("@", " "))
        for statement in self._statements(marked) if "@" in marked else ():
            yield statement._replace(text=re.sub(_NODE, lambda named: self._nodes[named[0]], statement.text))

    def _statements(self, sentence: str) -> Iterator[Statement]:
        yield from decided(_ROLE, sentence, self._has_role)
        yield from decided(_TRAIL, sentence, self._is_drawn)
        yield from decided(_BLOCKED, sentence, self._blocks)
        yield from decided(_EFFECT, sentence, self._affects)
        for form in _RELATIVES:
            yield from decided(form, sentence, self._are_related)
        if self._diagram.study.question == SIGN and not NEGATION.search(sentence):
            yield from self._moves(sentence)

    def _named(self, text: str) -> list[str]:
        return [self._nodes[node] for node in re.findall(_NODE, text)]

    def _is_drawn(self, match: re.Match[str]) -> bool | None:
        """An arrow may stand for a longer path. A walk along a trail may be written with arrows that all go one way."""
        nodes, diagram = self._named(match[0]), self._diagram
        if NEGATION.search(match.string, 0, match.start()) or re.search("exist|revers|absent", match.string):
            return None
        is_direct = True
        for left, arrow, right in zip(nodes, re.findall("→|←|->|<-", match[0]), nodes[1:], strict=False):
            cause, effect = (left, right) if arrow in ("→", "->") else (right, left)
            if effect not in diagram.descendants(cause):
                names_the_ends = nodes == [diagram.study.source, diagram.study.target]
                return None if names_the_ends else False
            is_direct &= effect in diagram.near[cause]
        return is_direct or None

    def _triples(self, sentence: str, middle: str) -> list[Triple]:
        """How the sentence's trails pass a node."""
        near, trails = self._diagram.near[middle], map(self._named, _TRAIL.findall(sentence))
        return [
            Triple(first, near[first], middle, near[last], last)
            for nodes in trails
            for first, node, last in zip(nodes, nodes[1:], nodes[2:], strict=False)
            if node == middle and first in near and last in near
        ]

    def _has_role(self, match: re.Match[str]) -> bool | None:
        nodes, diagram = self._named(match["subjects"]), self._diagram
        if "which" in match[0]:
            is_of_a_trail = re.search(r"(?:[→←>-]|\bof) ?$", match.string[: match.start()])
            nodes = [] if is_of_a_trail or len(nodes) > 1 else nodes
        elif not are_subjects(match):
            return None
        if not nodes or {diagram.study.source, diagram.study.target}.intersection(nodes):
            return None
        if match["given"]:
            return all((node in diagram.given) != bool(match["denied"]) for node in nodes)
        # Whether it is one depends on the trail.
        collides = {one.first_points_in and one.last_points_in for one in self._triples(match.string, nodes[0])}
        if sum(diagram.near[nodes[0]].values()) < 2:
            collides = {False}
        return collides.pop() != bool(match["denied"] or match["non"]) if len(collides) == 1 else None

    def _blocks(self, match: re.Match[str]) -> bool | None:
        """A collider may be said to block before its descendants are looked at."""
        (node,) = self._named(match[1])
        if NEGATION.search(match.string, 0, match.start()) or re.search(r"\bbe\b", match.string):
            return None
        if self._diagram.study.question != SIGN and sum(self._diagram.near[node].values()) > 1:
            return None
        return None if node in self._diagram.given else False

    def _affects(self, match: re.Match[str]) -> bool | None:
        cause, effect = self._named(match[0])[:: -1 if match["back"] else 1]
        if not starts_clause(match) or NEGATION.search(match.string, 0, match.start()):
            return None
        if effect not in self._diagram.descendants(cause):
            return False
        raises = bool(match["raises"] or match["way"] == " up")
        if (cause, effect) not in self._lowers:
            return None
        if self._diagram.study.question != SIGN or not (raises or match["lowers"] or match["way"]):
            return True
        if (raises != bool(match["down"])) != self._lowers[cause, effect]:
            return True
        # With no word for the cause's own move, the verb may tell what happens, and not the arrow's sign.
        return None if not (match["up"] or match["down"]) and self._rises.get(effect) == raises else False

    def _are_related(self, match: re.Match[str]) -> bool | None:
        (node,), diagram, kin = self._named(match["node"]), self._diagram, match["kin"].lower()
        if not (starts_clause(match) or "which" in match[0]) or NEGATION.search(match.string, 0, match.start()):
            return None
        verdicts = []
        for other in self._named(match["subjects"]):
            cause, effect = (other, node) if kin in ("parent", "ancestor") else (node, other)
            is_near = kin in ("parent", "child")
            verdicts.append((cause, effect) in self._lowers if is_near else effect in diagram.descendants(cause))
        return not any(verdicts) if match.groupdict().get("denied") else all(verdicts)

    def _moves(self, sentence: str) -> Iterator[Statement]:
        """A line such as "A up → B down" may only give an arrow's sign, unless A does go up."""
        follows_a_truth, matches = False, list(_MOVE.finditer(sentence))
        is_alone = len(matches) == 1 and sentence.count("@") == 1
        for match in matches:
            rises = self._rises.get(self._nodes[match["node"]])
            is_subject = starts_clause(match) or sentence.endswith(("→ ", "⇒ ", "-> "), 0, match.start())
            holds = rises == bool(match["rises"])
            if rises is None or not is_subject or not (holds or follows_a_truth or is_alone or is_concluded(match)):
                return
            yield Statement(match[0], holds)
            follows_a_truth = holds
