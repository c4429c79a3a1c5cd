"""Markdown in which any text stays text."""

import re
from collections.abc import Iterable, Sequence


def fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def inline(text: str) -> str:
    """One line of prose, in which only code spans keep their meaning."""
    parts = re.split(r"(`[^`]+`)", " ".join(text.split()))
    return "".join(part if place % 2 else re.sub(r"([\\`<>\[\]*])", r"\\\1", part) for place, part in enumerate(parts))


def literal(text: str) -> str:
    r"""Paragraphs in which no character is markup.

    >>> print(literal("# One *two*\n3. a_b\n\n    1. <i>"))
    \# One \*two\* 3. a_b
    <BLANKLINE>
    1\. \<i\>
    """
    marks = r"[\\`*<>\[\]#|~&$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text))
    escaped = (re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", re.sub(marks, r"\\\g<0>", one)) for one in paragraphs)
    return "\n\n".join(escaped)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def shown_row(prompt: str, trace: str | None, answer: str) -> str:
    parts = {"Prompt": prompt, "Trace": trace, "Answer": answer}
    return "\n\n".join(f"{name}:\n\n{fenced(text)}" for name, text in parts.items() if text is not None)
