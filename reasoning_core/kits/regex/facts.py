"""What patterns decide of claims in free text: which strings they match, and how long those are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from reasoning_core.core.claims import Statement
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.mentions import COUNT, count_of
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.patterns import with_any_characters
from reasoning_core.kits.statements import END, NEGATION, QUOTES, START, PositionFacts, decided

LONGEST_COUNT = 500

_SIGNS = re.compile(r"[*+?|\[\\{(.…]")
_QUANTIFIED = re.compile(r"(.+?)(?:[*+?]|\{[\d,]++\})")
_QUOTE = "`[^`]++`"
_NO = r"(?P<no> not|n't| cannot| can't)?"
_LEAD = rf"(?:{START}|(?<=while )|(?<=whereas ))(?:[Tt]he (?:\w++ )?(?:string|word|pattern|group|part|piece|literal) )?"
_MATCHES = re.compile(
    rf"{_LEAD}`(?P<one>[^`]++)`(?: does| is| can)?{_NO}(?P<verb> match(?:es|ed by)?| accepts?| ?(?:→|->|:)| gives) "
    rf"`(?P<other>[^`]++)`(?:{END}|(?= \|))(?!(?:, | and | or )`[^`]*+`(?! (?:match|does|is|→|->)))"
)
_LENGTH = re.compile(
    rf"(?<!` )(?<![+&] )(?<!` and )(?<!` then )(?<!by )(?<!plus )`(?P<text>[^`]++)`(?:,? (?:which |that )?"
    rf"(?P<verb>is|has|adds|contributes|takes|uses)(?: exactly| another)? |(?: \(|: | → | = |,? (?:which )?gives ))"
    rf"(?:length (?P<length>\d{{1,3}})\b|(?P<count>{COUNT})(?= char))"
    r"(?![^,.(]{0,24}(?:so far|total|left|remain|short))"
)
_JOINED = re.compile(
    rf"(?<![+·*] )(?P<left>{_QUOTE}(?: ?[+·*] ?{_QUOTE})*+) = (?P<right>{_QUOTE}(?: ?[+·*] ?{_QUOTE})*+){END}"
)
_ALL_EXAMPLES = re.compile(
    r"\b(?:[Ee]very|[Ee]ach|[Aa]ll(?: of)?(?: the)?) (?:positive|valid|accepted)s?(?: (?:example|string|code)s?)? "
    rf"(?P<verb>start|begin|end|contain)s?(?: with| in)? (?P<parts>{_QUOTE}(?:(?:, |,? or ){_QUOTE})*+)"
    r"(?=\.?$|, (?:so|then|and|followed)| (?:and|followed))(?!.*\b(?:or|except)\b)"
)


def matches(pattern: str, text: str) -> bool | None:
    with suppress(Unreadable):
        return matcher(pattern).matches(text)
    return None


def _repeated(pattern: str) -> str:
    """What a last quantifier repeats, which a writer may mean by the whole."""
    return quantified[1] if (quantified := _QUANTIFIED.fullmatch(pattern)) else pattern


class PatternFacts(PositionFacts):
    """For patterns and strings in quotes or backticks. `pattern` is the problem's own, if it has just one."""

    quotes = QUOTES

    def __init__(self, pattern: str = "", examples: Sequence[str] = (), positives: Sequence[str] = ()) -> None:
        self._pattern, self._examples, self._positives = pattern, examples, positives

    def certainties(self, sentence: str) -> Iterator[Statement]:
        if "`" not in sentence:
            return
        yield from decided(_MATCHES, sentence, self._is_matched)
        if not NEGATION.search(re.sub(_QUOTE, "", sentence)):
            yield from decided(_LENGTH, sentence, self._has_length)
            yield from decided(_JOINED, sentence, self._is_joined)
            yield from decided(_ALL_EXAMPLES, sentence, self._fits_examples)

    def _is_matched(self, said: re.Match[str]) -> bool | None:
        pattern, text = said["one"], said["other"]
        is_worded = "match" in said["verb"] or "accept" in said["verb"]
        if is_worded and not _SIGNS.search(pattern):
            pattern, text = text, pattern
        if not _SIGNS.search(pattern) or (found := matches(pattern, text)) is None:
            return None
        if found or said["no"]:
            # "Does not match" may be meant of the pattern in its place.
            return None if _SIGNS.search(text) and not found else found != bool(said["no"])
        # The string may be a pattern too, one of several copies, a whole example or all that is written so far.
        if _SIGNS.search(text) or matches(_repeated(pattern), text) or matches(text, pattern):
            return None
        if text in self._examples and matches(f".*(?:{pattern}).*", text):
            return None
        return False if is_worded or (pattern in self._pattern and not matches(f".+(?:{pattern})", text)) else None

    def _has_length(self, said: re.Match[str]) -> bool | None:
        text, count = said["text"], count_of(said["length"] or said["count"])
        if count == len(text):
            return True
        if count > LONGEST_COUNT or " " in text or "..." in text or "…" in text:
            return None
        for pattern in (text, _repeated(text)) if _SIGNS.search(text) else ():
            if (fits := matches(with_any_characters(pattern), "a" * count)) is not False and self._is_piece(text):
                return fits
        # The count may be of several copies, of a string that holds this one, or of all that is written so far.
        if count % len(text) == 0 or re.search(r"\b(?:with|of|in|after|from) $", said.string[: said.start()][-7:]):
            return None if not self._is_piece(text) or count % len(text) == 0 else False
        is_near = count < len(text) or (len(text) >= 6 and count - len(text) <= 2)
        return False if said["verb"] or (is_near and not self._is_piece(text)) else None

    def _is_piece(self, text: str) -> bool:
        """Whether it is a pattern, and no string that happens to have a sign in it."""
        return bool(re.search(r"[*+?|\[\\{]", text))

    def _is_joined(self, said: re.Match[str]) -> bool | None:
        left, right = (re.findall("`([^`]++)`", said[side]) for side in ("left", "right"))
        if len(left) + len(right) == 2 or _SIGNS.search("".join(left + right)):
            return None
        return "".join(left) == "".join(right)

    def _fits_examples(self, said: re.Match[str]) -> bool | None:
        parts = re.findall("`([^`]++)`", said["parts"])
        readings = [re.escape(part) for part in parts] + [part for part in parts if matches(part, "") is not None]
        frame = {"end": ".*(?:{})", "contain": ".*(?:{}).*"}.get(said["verb"], "(?:{}).*")
        found = {matches(frame.format("|".join(readings)), example) for example in self._positives}
        return None if not found or None in found else all(found)


class NamedPatternFacts(PatternFacts):
    """For patterns that are called A and B."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        super().__init__()
        self._patterns = patterns
        letters = "".join(sorted(set(filter(str.isalpha, "".join(patterns.values())))))
        string = rf"(?P<text>`[{letters}]++`|\b[{letters}]{{3,}}+\b)"
        name = r"(?:(?:pattern|expression|regex) |L\()?(?P<name>[AB]\b|both|neither)\)?(?!'s)"
        but = r"(?P<but>,? (?:but|and) (?:is |does )?not(?: in| by| match)? [AB]\b)?"
        closing = rf"(?:{END}|(?= (?:via|through|by|using|as)\b))"
        verb = r"(?:match(?:es|ed by)?|accepted by|in|belongs? to|∈)"
        self._forms = [
            re.compile(rf"{_LEAD}{string}(?: is| does)?{_NO}(?: also)? {verb} {name}{but}{closing}"),
            re.compile(
                rf"{_LEAD}{name}(?: does| can)?{_NO}(?: also)? "
                r"(?:(?:match|accept|generate|produce)(?:e?s)?|(?P<rejects>rejects)) "
                rf"(?:the string )?{string}{but}{closing}"
            ),
        ]

    def is_arithmetic(self, text: str) -> bool:
        return False

    def certainties(self, sentence: str) -> Iterator[Statement]:
        yield from super().certainties(sentence)
        # Within a branch or after a prefix, "A matches" is said of a part of A.
        if not re.search(
            r"(?i)\b(?:after|branch|part|group|[ps]\w\wfix|tail|end|rest|loop|then|inner|start)", sentence
        ):
            for form in self._forms:
                yield from decided(form, sentence, self._is_accepted)

    def _is_accepted(self, said: re.Match[str]) -> bool | None:
        text, name = said["text"].strip("`"), said["name"]
        is_denied = bool(said["no"] or said.groupdict().get("rejects")) or name == "neither"
        wanted = {side: not is_denied for side in self._patterns if side == name or len(name) > 1}
        if said["but"]:
            wanted[said["but"][-1]] = False
        if said["no"] and len(name) > 1:
            return None
        return all(matches(self._patterns[side], text) == accepts for side, accepts in wanted.items())
