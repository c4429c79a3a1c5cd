"""Find the answer in a model's reply. Every scan here takes linear time."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from reasoning_core.core.thinking import split_thinking as split_thinking
from reasoning_core.core.trace_text import unquoted

# Phrases and braces are looked for this near the end only: no answer is as long.
_TAIL = 100_000
# What qualifies an answer stands this near to it.
_NEAR = 300
# Labels, lists of boxes and inline Markdown are looked for in lines up to this length.
_LONGEST_LINE = 2_000
_STATED = re.compile(
    rb"(?:final answer[*_]{0,2}(?: is\b[*_]{0,2}:?| ?:|(?=\n))"
    rb"|answer(?:(?: is)?[*_]{0,2} ?:|(?<=[#*] answer)(?=\n)|(?<=\*\*answer)\*\*(?=\n)))(?:\*\*(?=\s))?"
)
# The words before "answer:" where it leads to a remark on an answer already given.
_LOOKS_BACK = re.compile(
    rb"\b(?:how|why|(?:check|verif|confirm|test|expla|justif|support)[a-z]*+|behind|about|reason(?:s|ing)? for)\b"
    rb"[a-z' ]{0,40}+\Z"
)
_OPEN_MARKUP = re.compile(r"(?:[^*_`]*? )??(\*{1,3}+|_{1,2}+|`)[^*_`\s][^*_`]*+")
_MENTIONED = re.compile(rb"answer is\b(?! (?:right|correct|unique|valid|verified|consistent|exact)\b)")
_BRACE = re.compile(r"\\.|[{}]")
_FENCE = re.compile(r"^ {0,3}(`{3,}+)[^`\n]*+$", re.MULTILINE)
# Where an answer may end and a remark begin: a paragraph, a sentence or a labelled line, a reason, an aside.
_REMARKS = (
    re.compile(r"\n[ \t]*+\n(?=[*_(]{0,2}[A-Za-z][a-z']*+[*_,:.!]{0,3}(?:\s|$)|#++ |---)"),
    re.compile(r"[.!] (?=[A-Z][a-z']*+,? [a-z])|\n(?=[A-Z][a-z']*+,? [a-z]|[*_]{0,2}[A-Z][a-z]{2,}+[*_]{0,2}:|#++ )"),
    re.compile(r"(?:, ?| [-–—] | )(?=(?:because|since)\b)|, (?=as |which )| ?— ?(?=[A-Za-z][a-z']++ [a-z])"),
    re.compile(r" (?=\((?:as|since|because|see|this|the|which|after|by|from|rounded) [^()\n]{1,200}+\)\.?(?:\n|$))"),
)
_DOUBT = re.compile(
    r"^\W*+(?:or|and|but|no(?=[,.!])|wait|actually|correction|wrong|incorrect|else|otherwise)\b"
    r"|\b(?:maybe|perhaps|possibly|alternatively|unsure|not sure|(?:could|might|may) also be)\b"
    r"|^\W*+(?:it|that|this) (?:could|might|may) be\b",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r"\b[A-Z][a-z]++,? [a-z]|[a-z]{2} [a-z]{2,}+ [a-z]{2}|^[A-Z][a-z]++(?::| \d++ [a-z])|^#++ [A-Z][a-z]"
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_OR = r"(?:or|maybe|perhaps|possibly|alternatively)"
_DISOWNS = re.compile(rf"(?:\b{_OR}|(?:\bis|^) ?not|\bisn't)\W*+\Z", re.IGNORECASE | re.MULTILINE)
_JOINED = re.compile(rf"(?:</answer>|\}})(?:[\W_]*+(?:{_OR}\W*+)++|[ $]*+(?:[,/]|and)[ $]*+)\Z", re.IGNORECASE)
_ALTERNATIVE = re.compile(rf"(?:</answer>|\}})\W*+(?:{_OR}\b[ ,]*+)++(.*)", re.IGNORECASE)
_RESULT = re.compile(r"\b(?:result|solution)(?: is\b:?|\*{0,2}:(?:\*\*(?= ))?)", re.IGNORECASE)
_BOLD_ENDING = re.compile(r"[^*]*?\b(?:is|are|equals|get|gives):? \*\*([^*]++)\*\*[.!]?")
_CLOSING_VALUE = re.compile(
    r".*(?:\b(?:is|are|was|equals|gives|(?:is equal|evaluates|simplifies|reduces|normali[sz]es) to|we get|ends up"
    r"|stops at):?| ####) (?=\S)"
)
_ONE_BOLD = re.compile(r"[^*]*+\*\*([^*]++)\*\*[a-z ]{0,20}+[.!]?")
_LAST_WORD = re.compile(r"(?:[.!:]|, so) ([A-Za-z]++)[.!]?\Z")
# A reason for "no" is bound to have these.
_DENIALS = re.compile(r"\b(?:not|never|cannot)\b|n['’]t\b")
_BEST_POSSIBLE = re.compile(r"(?<=est )possible|(?<=[mM](?:ax|in)imum )possible")
_LABEL = re.compile(r"(?:(?:#++|[-*]) )?\**+([A-Za-z][^\d\n:=*,.;!?]{0,60}?)\**+(?::(?:\*\*)?\s|=)")
_UNCOMMITTED = re.compile(
    rf"\b(?:{_OR}|not|never|cannot|if|whether|unless|either|suppos\w++|assum\w++|guess\w*+|try|could|might|may|wrong"
    r"|incorrect|invalid|rejected|example|candidates?|options?|alternatives?|another|other|possible|given)\b|n['’]t\b",
    re.IGNORECASE,
)
# Boxes of one item each, in a list.
_BOX = r"\\boxed ?\{((?:[^{},]|\{[^{},]*+\})*+)\}"
_BETWEEN_ITEMS = r"(?:[ $]|\\[(), ])*+(?:, ?and|,|and)(?:[ $]|\\[(), ]|\\quad)*+"
_BOXED_ITEMS = re.compile(rf"(?:{_BOX}{_BETWEEN_ITEMS})++\Z")
_BOLD_LABEL = re.compile(r"\*\*[A-Z][a-z ]++:")
_MARKED_UP = re.compile(r"(?:\*\*)?(`++)(?!`)(?P<code>(?:(?!\1).)++)\1(?:\*\*)?\.?|\*\*(?P<bold>[^\s*].*)\*\*\.?")


class Marked(NamedTuple):
    start: int
    text: str
    closed: bool
    """Whether the marker also shows where the answer ends."""


class Reading(NamedTuple):
    text: str
    rivals: tuple[str, ...] = ()
    """The text on offer beside it. If that reads as another answer, the reply is a hedge."""


def _folded(text: str) -> bytes:
    """Lower case, with one byte for each character so that positions carry over."""
    return text.replace("：", ":").encode("ascii", "replace").lower()


def last_marked(text: str) -> Marked | None:
    """The last answer in tags, in `\\boxed{}` or after `Answer:`.

    "The answer is" counts only failing those, or where the reply takes them back.
    """
    folded = _folded(text)
    tagged, tags_end = _last_tagged(text, folded)
    if tagged and len(text) - tags_end <= len("</answer>") and folded.endswith(b"</answer>"):
        return tagged
    offset = max(tags_end, len(text) - _TAIL)
    box = max(folded.rfind(b"\\boxed{", offset), folded.rfind(b"\\boxed {", offset))
    stated = _last_stated(folded, offset, is_answered=bool(tagged) or box >= 0)
    if stated and stated.start() > box and text[stated.end() :].strip():
        return _after(stated, text)
    closed = tagged
    if box >= 0 and (content := braced(text, text.index("{", box))) is not None:
        closed = Marked(box, content, closed=True)
    if closed:
        offset = max(offset, _end_of(text, closed))
        remark = text[offset : offset + _NEAR].removeprefix("</answer>").lstrip("}$\\]). \n")
        if not remark or not doubts(remark):
            return closed
    mentioned = _last(_MENTIONED, folded, offset)
    return _after(mentioned, text) if mentioned else closed


def _last_stated(folded: bytes, offset: int, is_answered: bool) -> re.Match[bytes] | None:
    """The last `Answer:`. One such as "To check this answer:" counts only where nothing else is marked."""
    found = deque(_STATED.finditer(folded, offset), maxlen=8)
    for stated in reversed(found):
        if b" is" in stated[0] or not _LOOKS_BACK.search(folded, max(0, stated.start() - 60), stated.start()):
            return stated
    return found[-1] if found and not is_answered else None


def _after(marker: re.Match[bytes], text: str) -> Marked:
    """What follows a marker, without the end of a fence or of emphasis that opened before it."""
    head, answer = text[max(0, marker.start() - _TAIL) : marker.end()], text[marker.end() :]
    if "```" in answer and len(_FENCE.findall(head)) % 2:
        fences = list(_FENCE.finditer(answer))
        if len(fences) % 2:
            answer = answer[: fences[-1].start()].removesuffix("\n") + answer[fences[-1].end() :].rstrip()
    if opened := _OPEN_MARKUP.fullmatch(head[-_NEAR:].rpartition("\n")[2]):
        mark, (line, _, rest) = opened[1], answer.partition("\n")
        inside, closed, outside = line.rpartition(mark)
        if closed and inside.strip() and outside.strip() in ("", "."):
            answer = f" {mark}{inside.strip()}{mark}\n{rest}" if rest.strip() else inside
    return Marked(marker.start(), answer, closed=False)


def _end_of(text: str, marked: Marked) -> int:
    """Where the content of tags or of a box ends."""
    return text.index("{" if text[marked.start] == "\\" else ">", marked.start) + 1 + len(marked.text)


def _last(pattern: re.Pattern[bytes], folded: bytes, offset: int) -> re.Match[bytes] | None:
    found = deque(pattern.finditer(folded, offset), maxlen=1)
    return found[-1] if found else None


def _last_tagged(text: str, folded: bytes) -> tuple[Marked | None, int]:
    """The last answer in tags, and where it ends. An unclosed tag counts only if none is closed."""
    # Models drop the last character of the closing tag, or the first of the opening one.
    close = folded.rfind(b"</answer")
    start = folded.rfind(b"<answer>", 0, close if close >= 0 else None)
    if start < 0 <= close:
        start = (b"\n" + folded).rfind(b"\nanswer>", 0, close + 1)
    if start < 0:
        return None, 0
    inside = folded.index(b">", start) + 1
    end = folded.index(b"</answer", inside) if close >= 0 else len(text)
    return Marked(start, text[inside:end], closed=close >= 0), end


def braced(text: str, start: int) -> str | None:
    """What lies between the brace at `start` and its partner."""
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[start + 1 : brace.start()]
    return None


def last_fenced(text: str) -> str | None:
    """The content of the last complete code fence, unless the words before it disown it."""
    text = text[-_TAIL:]
    last, opening = None, None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence[0].strip() == fence[1] and len(fence[1]) >= len(opening[1]):
            last, opening = (opening, fence), None
    if last is None or _disowns(text[: last[0].start()]):
        return None
    return text[last[0].end() + 1 : max(last[1].start() - 1, 0)]


def _disowns(before: str) -> bool:
    """Whether what comes next is only one alternative, or is denied."""
    return bool(_DISOWNS.search(before[-_NEAR:]))


def doubts(remark: str) -> bool:
    """Whether the first sentence after an answer takes it back, or offers another."""
    return bool(_DOUBT.search(_SENTENCE_END.split(remark.lstrip()[:_NEAR], maxsplit=1)[0] + "."))


def unfenced(text: str) -> str:
    """`text` without one fence around the whole of it."""
    if "```" not in text:
        return text
    lines = text.strip().split("\n")
    if len(lines) > 1 and _FENCE.fullmatch(lines[0]) and lines[-1].strip() == "`" * lines[0].count("`"):
        return "\n".join(lines[1:-1])
    return text


def readings(visible: str, marked: Marked | None, verbatim: bool) -> Iterator[Reading]:
    """The spans that may be the answer, best first. The first readable one is graded, and no other."""
    text = visible if marked is None else marked.text
    if marked and marked.closed:
        rivals = tuple(_alternatives(visible, marked))
        if verbatim:
            inside = unfenced(text)
            yield Reading(_without_markup(text.strip("\n")) if inside == text else inside.strip("\n"), rivals)
        else:
            if visible[marked.start] == "\\":
                yield from _boxed_list(visible, marked)
            text = unfenced(text).strip("\n")
            yield Reading(text, rivals)
            yield from (Reading(inner.text, inner.rivals + rivals) for inner in _within(text))
    elif marked and (answer := unquoted(text)) != text:
        yield Reading(answer)
    elif verbatim:
        yield _verbatim(text, is_marked=marked is not None)
    else:
        yield from _unenclosed(text.strip(), is_marked=marked is not None)


def _within(text: str) -> Iterator[Reading]:
    """The parts of what tags or a box hold. Some models put their whole response there."""
    yield from _before_remarks(text)
    inner = last_marked(text) if len(text) < _TAIL else None
    if inner and inner.closed:
        yield Reading(inner.text, tuple(_alternatives(text, inner)))
    elif inner:
        yield from _unenclosed(inner.text.strip(), is_marked=True)
    else:
        yield from _named(text.strip())


def _unenclosed(text: str, is_marked: bool) -> Iterator[Reading]:
    yield Reading(unfenced(text))
    if is_marked:
        yield from _before_remarks(text)
    if (fenced := last_fenced(text)) is not None:
        yield Reading(fenced)
    if is_marked:
        yield from _named(text)
        return
    yield from _endings(text[-_TAIL:])
    # An opening equation or list is working, not an answer.
    yield from (cut for cut in _before_remarks(text) if "=" not in cut.text and "\n" not in cut.text)
    before, _, line = (fenced if fenced and text.endswith("```") else text)[-_TAIL:].rpartition("\n")
    if not _disowns(before):
        # The line above competes if it is bare, or gives the same name another value.
        above = before.rstrip().rpartition("\n")[2]
        for named in _named(line):
            name = line[: line.rfind(named.text.removeprefix("**"))]
            rivals = (above.removeprefix(name),) if above.startswith(name) else _beside(line, above).rivals
            yield Reading(named.text, named.rivals + rivals)


def _named(text: str) -> Iterator[Reading]:
    """The value in "Path: 6 -> 2" or in "The total is 39.", unless the words before it hold back."""
    if len(text) > _LONGEST_LINE:
        return
    if (label := _LABEL.match(text)) and not _UNCOMMITTED.search(label[1]) and not doubts(label[1]):
        value = text[label.end() :].strip()
        # A chain of equations is left to the answer's type, which checks its sides.
        if not (label[0].endswith("=") and "=" in value):
            yield Reading(f"**{value}" if label[0].count("**") == 1 else value, (label[1],))
    if "\n" not in text and (lead := _CLOSING_VALUE.match(text)):
        *earlier, sentence = _SENTENCE_END.split(lead[0])
        if _commits(sentence):
            yield Reading(text[lead.end() :], tuple(earlier[-1:]))
    if "\n" not in text and (bold := _ONE_BOLD.fullmatch(text)) and _commits(_SENTENCE_END.split(text)[-1]):
        yield Reading(bold[1])
    if "\n" not in text and (word := _LAST_WORD.search(text)):
        reason = _SENTENCE_END.split(text[: word.start()])[-1]
        if word[0][0] in ".!" or _commits(_DENIALS.sub("", reason)):
            yield Reading(word[1], (reason,))


def _commits(sentence: str) -> bool:
    return not _UNCOMMITTED.search(_BEST_POSSIBLE.sub("", sentence)) and not doubts(sentence)


def _boxed_list(visible: str, marked: Marked) -> Iterator[Reading]:
    """Boxes of one item each, with commas between them, as one list."""
    if "," not in marked.text:
        start = max(0, marked.start - _LONGEST_LINE)
        if earlier := _BOXED_ITEMS.search(visible, start, marked.start):
            items = ", ".join([*re.findall(_BOX, earlier[0]), marked.text])
            later = _ALTERNATIVE.match(visible, _end_of(visible, marked))
            if not later and not _disowns(visible[: earlier.start()]):
                yield Reading(items)


def _without_markup(text: str) -> str:
    """One line without the backticks or the bold around the whole of it."""
    span = _MARKED_UP.fullmatch(text.strip(" ")) if len(text) <= _LONGEST_LINE else None
    return span["code"] or span["bold"] if span else text


def _verbatim(text: str, is_marked: bool) -> Reading:
    """The last fence, or else a line that Markdown sets apart as the answer, or else all of `text`."""
    if (fenced := last_fenced(text)) is not None:
        return Reading(fenced)
    text = (text.removeprefix(" ") if is_marked else text).strip("\n")
    if is_marked:
        line, _, rest = text.partition("\n\n")
        beside, is_committed = rest.partition("\n")[0], not doubts(rest)
    else:
        before, _, line = text.rpartition("\n")
        beside, is_committed = before.rstrip().rpartition("\n")[2], not _disowns(before)
        is_set_apart = not before or before.endswith(("\n", ":"))
        if _BOLD_LABEL.match(line) or _without_markup(line) == line:
            line = next((named.text for named in _named(line)), line)
        elif not is_set_apart:
            return Reading(text)
    if not is_committed or (answer := _without_markup(line)) == line:
        return Reading(text)
    rival = _without_markup(beside)
    return Reading(answer, (rival,) if rival != beside and not rival.endswith(":") else ())


def _alternatives(visible: str, marked: Marked) -> Iterator[str]:
    """What "or" joins to an answer in tags or in a box."""
    before = visible[: marked.start]
    if before and _JOINED.search(before[-_NEAR:]) and (earlier := last_marked(before)) and earlier.closed:
        yield earlier.text
    if later := _ALTERNATIVE.match(visible, _end_of(visible, marked)):
        yield later[1]


def _before_remarks(text: str) -> Iterator[Reading]:
    for boundary in _REMARKS:
        if end := boundary.search(text, 0, _TAIL):
            answer, remark = unfenced(text[: end.start()]), text[end.end() :]
            if not doubts(remark):
                yield _beside(answer, remark.partition("\n")[0])


def _endings(text: str) -> Iterator[Reading]:
    """The last paragraph, what follows the last lead-in, the last line, its closing value, and a bold line above."""
    for separator in ("\n\n", ":\n", "\n"):
        before, found, ending = text.rpartition(separator)
        if found and not _disowns(before):
            yield _beside(ending, before.rstrip().rpartition("\n")[2])
    if len(ending) < _NEAR and not _disowns(before) and not doubts(ending):
        if result := _RESULT.search(ending):
            yield Reading(ending[result.end() :])
        if bold := _BOLD_ENDING.fullmatch(ending):
            yield Reading(bold[1])
        above, _, line = before.rstrip().rpartition("\n")
        if line.startswith("**") and line.endswith("**") and not _disowns(above):
            yield _beside(line, above.rstrip().rpartition("\n")[2])


def _beside(answer: str, line: str) -> Reading:
    """A neighbouring line is a rival if it is as bare as the answer, and so is neither working nor prose."""
    bare = "\n" not in answer and "=" not in line and not _PROSE.search(line, 0, _NEAR)
    return Reading(answer, (line,) if bare and not line.endswith(":") else ())
