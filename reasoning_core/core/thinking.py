"""The markers that models put around their thinking and their turns, and a reply split at them."""

import re
from typing import NamedTuple

OPEN, CLOSE = "<think>", "</think>"


class Markers(NamedTuple):
    """One family of models' markers. The tests render the chat templates that TRL ships against these."""

    opens: tuple[str, ...] = ()
    closes: tuple[str, ...] = ()
    framing: tuple[str, ...] = ()
    """Special tokens that say nothing, such as the end of a turn. They are dropped wherever they stand."""


MARKERS = {
    "ChatML": Markers(framing=("<|im_end|>", "<|endoftext|>", "<end_of_utterance>")),
    "Cohere": Markers(
        ("<|START_THINKING|>",),
        ("<|END_THINKING|>",),
        ("<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|START_TEXT|>", "<|END_TEXT|>", "<|END_OF_TURN_TOKEN|>"),
    ),
    "DeepSeek": Markers(framing=("<｜end▁of▁sentence｜>",)),
    "Gemma": Markers(("<|channel>thought", "<|channel>"), ("<channel|>",), ("<end_of_turn>", "<turn|>")),
    "GLM": Markers(framing=("<|user|>", "<|observation|>")),
    "gpt-oss": Markers(
        ("<|channel|>analysis<|message|>", "assistantanalysis"),
        ("<|channel|>final<|message|>", "assistantfinal"),
        ("<|start|>assistant", "<|end|>", "<|return|>"),
    ),
    "Inkling": Markers(
        ("<|content_thinking|>",),
        ("<|content_text|>",),
        ("<|message_model|>", "<|end_message|>", "<|content_model_end_sampling|>"),
    ),
    "K2 Horizon": Markers(
        ("<ifm|think>", "<ifm|think_fast>", "<ifm|think_faster>"),
        ("</ifm|think>", "</ifm|think_fast>", "</ifm|think_faster>"),
    ),
    "Kimi": Markers(
        ("<|open|>think<|sep|>",),
        ("<|close|>think<|sep|>", "<|open|>response<|sep|>"),
        ("<|close|>response<|sep|>", "<|close|>message<|sep|>"),
    ),
    "Llama": Markers(framing=("<|eot_id|>", "<|eom_id|>", "<|end_of_text|>")),
    "MiniMax": Markers(("<mm:think>",), ("</mm:think>",)),
    "Mistral": Markers(("[THINK]",), ("[/THINK]",)),
    "Muse": Markers(("to=self<|message|>",), ("to=user<|message|>", "assistant to=user"), ("<|eom|>", "<|eot|>")),
    "PLaMo": Markers(("<|plamo:begin_think:plamo|>",), ("<|plamo:end_think:plamo|>",), ("<|plamo:tag|>",)),
    "Seed": Markers(("<seed:think>",), ("</seed:think>",), ("<seed:eos>",)),
}
# GLM's box marks an answer.
_BOX = {"<|begin_of_box|>": "<answer>", "<|end_of_box|>": "</answer>"}

# These could be part of an answer, so each counts only in its place.
# What is left of the opening marker of gpt-oss and of Muse when special tokens are stripped:
_STRIPPED_OPENING = re.compile(r"analysis(?=[^\s:,.;])| ?to=self")
# Granite's phrases, which count only as a pair:
_SPOKEN = re.compile(r"\s*+Here(?: is|'s) my thought process:(.*?)Here(?: is|'s) my response:", re.DOTALL)
# Tags around the whole response, and end tokens. After a comma or a space, `<eos>` is an item of a list.
_FIRST_TAG = re.compile(r"\s*+<response>")
_LAST_TAGS = re.compile(r"(?:(?:</s>|</assistant>|</response>|(?<=[^ ,])<eos>)\s*+)++\Z")

_TOKEN = re.compile(r"<[^<>\s]{5,40}+>")
# In any letter case, and with the suffix that Hunyuan adds.
_THINK_TAGS = {tag: re.compile(rf"{tag[:-1]}(?:ing|:\w++)?>", re.IGNORECASE) for tag in (OPEN, CLOSE)}


class Reply(NamedTuple):
    thinking: str
    visible: str
    """What follows the thinking; empty if that is unfinished."""


class _Rewrite(NamedTuple):
    marker: str
    common: str
    token: str | None
    """The first token in angle brackets that the marker holds."""


def _rewrites() -> list[_Rewrite]:
    common = dict(_BOX)
    for family in MARKERS.values():
        common |= dict.fromkeys(family.opens, OPEN) | dict.fromkeys(family.closes, CLOSE)
        common |= dict.fromkeys(family.framing, "")
    # Markers with tokens go first: one of them may hold a marker with none.
    rewrites = [_Rewrite(marker, to, next(iter(_TOKEN.findall(marker)), None)) for marker, to in common.items()]
    return sorted(rewrites, key=lambda rewrite: rewrite.token is None)


_REWRITES = _rewrites()
_PLAIN_REWRITES = [rewrite for rewrite in _REWRITES if rewrite.token is None]
_COMMON_TOKENS = frozenset({"<answer>", "</answer>", OPEN, CLOSE})


def is_in_marker(token: str) -> bool:
    """Whether a tokenizer's special token is one of the markers, or part of one."""
    in_table = any(token in rewrite.marker for rewrite in _REWRITES)
    return in_table or any(spelling.fullmatch(token) for spelling in _THINK_TAGS.values())


def in_common_form(reply: str) -> str:
    """`reply` with its thinking in `<think>` tags, and without carriage returns and framing tokens."""
    reply = reply.replace("\r", "").removeprefix("\ufeff")
    tokens = set(_TOKEN.findall(reply)) - _COMMON_TOKENS
    for marker, common, token in _REWRITES if tokens else _PLAIN_REWRITES:
        if (token is None or token in tokens) and marker in reply:
            reply = reply.replace(marker, common)
    for common, spelling in _THINK_TAGS.items():
        if tokens and any(map(spelling.fullmatch, tokens)):
            reply = spelling.sub(common, reply)
    if opening := _STRIPPED_OPENING.match(reply):
        return OPEN + reply[opening.end() :]
    if spoken := _SPOKEN.match(reply):
        return f"{OPEN}{spoken[1]}{CLOSE}{reply[spoken.end() :]}"
    return reply


def _unframed(visible: str) -> str:
    if "<" not in visible:
        return visible
    if first := _FIRST_TAG.match(visible):
        visible = visible[first.end() :]
    last = _LAST_TAGS.search(visible, max(0, len(visible) - 100))
    return visible[: last.start()] if last else visible


def split_thinking(reply: str) -> Reply:
    """
    >>> split_thinking("[THINK]Add them.[/THINK]39</s>")
    Reply(thinking='Add them.', visible='39')
    """
    reply = in_common_form(reply)
    start, end = reply.rfind(OPEN), reply.rfind(CLOSE)
    if start > end:
        return Reply(reply[start + len(OPEN) :], "")
    if end < 0:
        return Reply("", _unframed(reply))
    before, after = reply[: max(start, 0)], _unframed(reply[end + len(CLOSE) :])
    if start < 0 or OPEN in before or CLOSE in before:
        return Reply(reply[:end].replace(OPEN, "\n").replace(CLOSE, "\n"), after)
    return Reply(reply[start + len(OPEN) : end].replace(CLOSE, ""), after if after.strip() else before)
