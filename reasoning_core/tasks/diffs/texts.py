"""Files of prose, code and configuration, whose blocks use the same few lines again and again."""

import re
from math import floor

from msgspec import Struct

from reasoning_core.core.rng import Rng

_WORDS = {
    "noun": "river garden letter engine market window bridge ladder basket harbor signal ticket lantern meadow wagon "
    "kettle mirror orchard parcel ribbon saddle tunnel valley whistle barrel candle cellar chimney compass curtain "
    "ferry fountain hammer island journal kitchen library museum notebook pillow printer shelf station tower",
    "adjective": "quiet narrow bright heavy distant wooden gentle hollow modern rusty silver steep tidy warm broken "
    "crowded dusty famous green large plain rough small spare tall damp pale round sturdy yellow",
    "did": "opened carried painted followed repaired measured watched cleaned moved found crossed counted described "
    "borrowed covered checked reached sketched sold visited built passed guarded ordered",
    "do": "open carry paint follow repair measure watch clean move find count borrow cover check sell visit order",
    "place": "near behind beside under above past inside beyond opposite below",
    "when": "today again twice later early slowly often yesterday quickly alone",
    "person": "Ada Boris Chen Dara Emil Farah Gus Hana Ivan Jade Kofi Lena Milo Nia Omar Priya Rosa Sven Tariq Uma",
    "name": "count total index value size limit offset result item node key buffer row width height score depth "
    "weight label token price rate left right start delta queue cache state line",
    "call": "load save parse merge scale build reset update render fetch encode decode clamp split flush sort send "
    "scan lookup convert",
    "operator": "+ - * / %",
    "relation": "< > <= >= == !=",
    "section": "server client database logging storage network worker metrics backup search mail auth proxy display "
    "scheduler upload billing session gateway export",
    "setting": "timeout retries port workers interval threshold capacity priority backlog quota ttl delay shards "
    "replicas batch margin",
    "switch": "enabled verbose debug strict compress secure readonly cached public async",
    "state": "true false",
    "option": "mode format policy theme region profile driver tier",
    "choice": "auto fast safe local remote json text daily weekly dark light primary manual shared",
    "number": " ".join(map(str, range(100))),
}
_POOLS = {kind: tuple(words.split()) for kind, words in _WORDS.items()}
_SLOT = re.compile(r"\$(\w+?)\b")
_STOCK = 4

Table = tuple[list[str], float]
"""Phrases and their number, as a float because a draw multiplies it by one."""


class Templates:
    """Equally likely lines with slots such as `$noun`. In a slot's wake, `~` joins two words with an underscore."""

    def __init__(self, *texts: str) -> None:
        self._templates = [_tabulate(text) for text in texts]

    def add(self, rng: Rng, lines: list[str], margin: str = "", count: int = 1) -> None:
        random, templates = rng.random, self._templates
        while count > 0:
            line = margin
            for phrases, size in templates[floor(random() * len(templates))]:
                line += phrases[floor(random() * size)]
            lines.append(line)
            count -= 1


def _tabulate(template: str) -> list[Table]:
    """For each slot, its words with the fixed text around them."""
    before, *parts = [part.replace("~", "_") for part in _SLOT.split(template)]
    tables = []
    for kind, after in zip(parts[::2], parts[1::2], strict=True):
        tables.append(([before + word + after for word in _POOLS[kind]], float(len(_POOLS[kind]))))
        before = ""
    return tables


class Style(Struct, frozen=True):
    """A kind of file: blocks of a heading and lines, among which a branch opens a deeper block."""

    genre: str
    extension: str
    headings: Templates
    lines: Templates
    branches: Templates | None = None
    indent: str = ""
    closing: str = ""


_SENTENCES = (
    "$person $did the $adjective $noun.",
    "The $noun $place the $noun was $adjective.",
    "$person and $person $did the $noun $when.",
    "The $adjective $noun is $place the $noun.",
    "Nobody $did the $noun $when.",
    "We $did the $noun, then the $noun.",
    "Was the $noun too $adjective?",
    "$person will $do the $noun on day $number.",
    "It was $adjective $place the $noun.",
)
_BULLETS = ("- $do the $adjective $noun", "- ask $person about the $noun", "- [ ] $do the $noun $when")
_STATEMENTS = (
    "$name = $name $operator $number",
    "$name = $call($name, $name)",
    "$name += $name[$number]",
    "$name.$call($name)",
    "$call~$name($number)",
    "$name = $number",
    '$name = "$choice"',
    "return $name",
)
_PAIRS = (
    "$setting: $number",
    "$switch: $state",
    "$option: $choice",
    "$section~$setting: $number",
    "path: /$section/$noun",
)
STYLES = (
    Style(
        "prose", "txt", Templates("The $adjective $noun", "Day $number", "Notes from $person"), Templates(*_SENTENCES)
    ),
    Style(
        "prose",
        "md",
        Templates("# The $adjective $noun", "## About the $noun", "## Week $number"),
        Templates(*_SENTENCES, *_BULLETS),
    ),
    Style(
        "code",
        "py",
        Templates("def $call~$name($name):", "def $call($name, $setting=$number):"),
        Templates(*_STATEMENTS, "# $call the $name first"),
        Templates("if $name $relation $number:", "for $name in range($name):", "while $name $relation $name:"),
        indent="    ",
    ),
    Style(
        "code",
        "js",
        Templates("function $call~$name($name) {", "export function $call($name, $setting) {"),
        Templates(*(statement + ";" for statement in _STATEMENTS), "// $call the $name first"),
        Templates("if ($name $relation $number) {", "for (const $name of $name) {", "while ($name $relation $name) {"),
        indent="  ",
        closing="}",
    ),
    Style(
        "configuration",
        "ini",
        Templates("[$section]", "[$section.$choice]"),
        Templates(*(pair.replace(":", " =") for pair in _PAIRS), "; set by $person"),
    ),
    Style(
        "configuration",
        "yaml",
        Templates("$section:", "$choice~$section:"),
        Templates(*_PAIRS, "# set by $person"),
        Templates("$section:", "$choice:"),
        indent="  ",
    ),
)
GENRES = ("prose", "code", "configuration")


def genres_of(name: str) -> list[str]:
    """The genre of a file that `file_name` named."""
    return [style.genre for style in STYLES if name.endswith(f".{style.extension}")]


def file_name(rng: Rng, style: Style) -> str:
    return f"{rng.choice(_POOLS['section' if style.indent else 'noun'])}.{style.extension}"


def make_file(rng: Rng, style: Style, length: int) -> list[str]:
    """Blocks with blank lines between them, until there are `length` lines or slightly more.

    All blocks draw on one small stock of passages, so a line's text does not tell where it is.
    """
    random, stock = rng.random, [[line] for line in new_lines(rng, style, _STOCK)]
    if style.branches and random() < 0.5:
        branch: list[str] = []
        style.branches.add(rng, branch, style.indent)
        style.lines.add(rng, branch, 2 * style.indent)
        stock.append([*branch, style.indent + style.closing] if style.closing else branch)
    lines: list[str] = []
    size = float(len(stock))
    while len(lines) < length:
        if lines:
            lines.append("")
        style.headings.add(rng, lines)
        end = len(lines) + 5 + floor(random() * 9.0)
        # A block too short for a heading and some lines is joined to the one before.
        end = end if end + 4 < length else length
        while len(lines) < end:
            lines += stock[floor(random() * size)]
        if style.closing:
            lines.append(style.closing)
    return lines


def new_lines(rng: Rng, style: Style, count: int) -> list[str]:
    """Lines for the body of a block."""
    lines: list[str] = []
    style.lines.add(rng, lines, style.indent, count)
    return lines
