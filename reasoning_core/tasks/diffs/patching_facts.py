"""What a series of patches decides of claims in free text: what each hunk does, and where a line then stands."""

import re
from collections.abc import Iterator
from copy import copy
from itertools import accumulate
from typing import NamedTuple, Self

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import COUNT, count_of
from reasoning_core.kits.statements import END, NEGATION, QUOTES, START, PositionFacts, decided
from reasoning_core.tasks.diffs.facts import QUOTED, is_quoted_right
from reasoning_core.tasks.diffs.patching_steps import Series, effects_of
from reasoning_core.tasks.diffs.unified import HEADER, Hunk, changed_lines, header, read_diff

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")
_ORDINAL = "|".join(_ORDINALS)
_PATCH = re.compile(rf"\bpatch #?(\d{{1,2}})\b|\b({_ORDINAL}) patch", re.IGNORECASE)
_HUNK = (
    rf"(?:`?(?P<header>{HEADER})`?\)?|hunk (?P<number>\d{{1,2}})|(?:the|its|'s) (?P<ordinal>{_ORDINAL})(?: hunk| one)?)"
    r"(?: \([^()]{1,40}+\))?:? "
)
_SHIFT = re.compile(
    rf"{_HUNK}(?:(?P<verb>adds|inserts|removes|deletes) (?P<count>{COUNT})(?! (?:of|after|at|in|from)\b)"
    r"|(?:→ |\()?(?:net )?(?P<net>[-+]\d{1,3})(?![\d,]\d))",
    re.IGNORECASE,
)
_REMOVES = re.compile(
    rf"{_HUNK}(?:removes|deletes) (?:original |old )?lines? (?P<first>\d{{1,6}})"
    rf"(?:(?:[-–]| and | to )(?P<last>\d{{1,6}}))?{END}",
    re.IGNORECASE,
)
_MOVES = re.compile(
    r"(?:(?:\b(?:it|(?:our|the|the target|the tracked) line)|\bline (?P<source>\d{1,6})) (?:then |now )?"
    r"(?:(?:moves|shifts|goes)(?: down)? to|becomes|is now(?: at)?|(?P<rests>is at|ends up at|sits at))|\b"
    r"(?:moves|moving|pushes) it to)"
    rf"(?: line)? (?:[\d +-]{{1,60}}+= )?(?P<place>\d{{1,6}})(?:{END}|(?= after))",
    re.IGNORECASE,
)
_TEXT = re.compile(rf"{START}(?i:(?P<original>original |old )?line) (?P<place>\d{{1,6}}) (?:is|reads) {QUOTED}")


class _Edit(NamedTuple):
    hunk: Hunk
    removed: list[int]
    added: list[int]


class SeriesFacts(PositionFacts):
    """Where the text does not say which patch it means, a claim is false only if it is false of each."""

    quotes = QUOTES

    def __init__(self, problem: Series) -> None:
        self._effects = effects_of(problem)
        self._edits = {
            number: [_Edit(hunk, *changed_lines([hunk])) for hunk in read_diff(patch)]
            for number, patch in enumerate(problem.patches, 1)
        }
        self._places = [] if problem.line is None else [problem.line]
        """The followed line's place, from 0, at first and after each patch."""
        for effect in self._effects.values() if self._places else ():
            self._places.append(effect.moves[self._places[-1]])
        self._patches = list(self._edits)

    def _named(self, sentence: str) -> list[int]:
        named = {int(number or _ORDINALS.index(word.lower()) + 1) for number, word in _PATCH.findall(sentence)}
        return sorted(named & self._edits.keys())

    def after(self, sentence: str) -> Self:
        following = copy(self)
        if "patch" in sentence.lower():
            # What comes after a patch may be the next one.
            is_sure = len(self._named(sentence)) == 1 and not re.search("(?i)after|next|result", sentence)
            following._patches = self._named(sentence) if is_sure else list(self._edits)
        return following

    def certainties(self, sentence: str) -> Iterator[Statement]:
        if not NEGATION.search(sentence):
            facts = self.after(sentence)
            yield from decided(_SHIFT, sentence, facts._shifts)
            yield from decided(_REMOVES, sentence, facts._removes)
            yield from decided(_MOVES, sentence, self._moves)
            yield from decided(_TEXT, sentence, self._has_text)

    def _meant(self, said: re.Match[str]) -> list[tuple[int, _Edit]]:
        if said["header"]:
            return [
                (n, one) for n, edits in self._edits.items() for one in edits if header(one.hunk.span) == said["header"]
            ]
        place = int(said["number"]) - 1 if said["number"] else _ORDINALS.index(said["ordinal"].lower())
        is_hunk = "hunk" in said.string[: said.end()].lower() and not re.search(r"\b(?:last|other|next)\b", said.string)
        return [(number, one) for number in self._patches for one in self._edits[number][place : place + 1] if is_hunk]

    def _counts(self, patch: int, edit: _Edit) -> list[tuple[int, int]]:
        """The lines that a hunk adds and removes: in all, and above the followed line."""
        counts = [(len(edit.added), len(edit.removed))]
        if self._places:
            before, after = self._places[patch - 1 : patch + 1]
            counts.append((sum(line < after for line in edit.added), sum(line < before for line in edit.removed)))
        return counts

    def _shifts(self, said: re.Match[str]) -> bool | None:
        meant = self._meant(said)
        counts = [count for patch, edit in meant for count in self._counts(patch, edit)]
        nets = {added - removed for added, removed in counts}
        sign = -1 if (said["verb"] or said["net"])[0] in "rRdD-" else 1
        stated = abs(int(said["net"])) if said["net"] else count_of(said["count"])
        if sign * stated in nets or stated in {count[sign < 0] for count in counts}:
            return True
        # A hunk may change several places, of which the text names one.
        is_split = any(
            len(re.findall(r"[-+]++", "".join([line[0] for line in edit.hunk.body]))) > 1 for _, edit in meant
        )
        is_partial = not said["net"] and is_split and stated < max(count[sign < 0] for count in counts)
        is_running = said["net"] and any(stated in self._shifts_so_far(patch) for patch, _ in meant)
        return False if meant and not (is_partial or is_running) else None

    def _shifts_so_far(self, patch: int) -> list[int]:
        return list(accumulate([len(edit.added) - len(edit.removed) for edit in self._edits[patch]], initial=0))

    def _removes(self, said: re.Match[str]) -> bool | None:
        first, last = int(said["first"]) - 1, int(said["last"] or said["first"]) - 1
        for patch, edit in (meant := self._meant(said)):
            if {first, last} <= set(edit.removed):
                return True
            # Equal lines may stand for each other, and lines may be numbered as earlier hunks left them.
            old = self._effects[patch].old
            shift = edit.hunk.span.new_start - edit.hunk.span.old_start
            texts = {old[line] for line in edit.removed}
            if patch > 1 or {first - shift, last - shift} <= set(edit.removed) or set(old[first : last + 1]) <= texts:
                return None
        return False if meant else None

    def _moves(self, said: re.Match[str]) -> bool | None:
        places, place = self._places, int(said["place"]) - 1
        if not places or (said["source"] and int(said["source"]) - 1 not in places):
            return None
        if place in places:
            return place in places[1:] or None
        sentence = said.string.lower()
        is_final = self._named(sentence) and "hunk" not in sentence and "@@" not in sentence
        halfway = {places[patch - 1] + shift for patch in self._edits for shift in self._shifts_so_far(patch)}
        if said["source"] and any(one.moves.get(int(said["source"]) - 1) == place for one in self._effects.values()):
            return None
        # "It" may be a hunk, or a line of context.
        is_near = places[0] < place <= places[-1] + 3 and (said["source"] or not said["rests"] or "patch" in sentence)
        return False if is_near and (is_final or place not in halfway) else None

    def _has_text(self, said: re.Match[str]) -> bool | None:
        effects, place = list(self._effects.values()), int(said["place"])
        files = [effects[0].old, *[effect.new for effect in effects if not said["original"]]]
        if not said["original"] and not self._places:
            return None
        verdicts = {is_quoted_right(said["text"], lines, place) for lines in files}
        return True if True in verdicts else None if None in verdicts or not said["original"] else False
