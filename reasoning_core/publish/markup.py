"""HTML in which every plain string is escaped, so that no text of a row or a recipe can become markup."""

from collections.abc import Iterable, Sequence
from html import escape


class Html(str):
    """Markup, which is not escaped again."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, *children: str, **attributes: str | None) -> Html:
    """An element. `class_` stands for `class` and `data_x` for `data-x`; an attribute that is None is left out."""
    given = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items() if value is not None}
    opening = name + "".join(f' {key}="{escape(value)}"' for key, value in given.items())
    return Html(f"<{opening}>{joined(children)}</{name}>")


def pre(*children: str) -> Html:
    # Browsers drop a line break that opens the element, so the text's own must not be first.
    return tag("pre", "\n", *children)


def folded(summary: str, *children: str) -> Html:
    return tag("details", tag("summary", summary), *children)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], kind: str) -> Html:
    """A table whose first column names the row. Cells carry their headings, to show on a narrow screen."""
    head = tag("tr", *(tag("th", heading) for heading in headings))
    body = (
        tag(
            "tr",
            tag("th", name, scope="row"),
            *(tag("td", cell, data_label=heading) for heading, cell in zip(headings[1:], cells, strict=True)),
        )
        for name, *cells in rows
    )
    return tag("table", tag("thead", head), tag("tbody", *body), class_=f"figures {kind}")
