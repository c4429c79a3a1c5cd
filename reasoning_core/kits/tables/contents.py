"""Random tables: a key, categories, numbers, dates, and notes that need quoting in one format or another."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from reasoning_core.core.rng import Rng
from reasoning_core.kits.names.people import FAMILY_NAMES, GIVEN_NAMES
from reasoning_core.kits.tables.formats import FORMATS
from reasoning_core.kits.tables.table import Column, ColumnKind, Table


def _pairs(form: str, firsts: str, seconds: str) -> list[str]:
    return [form.format(first, second) for first in firsts.split() for second in seconds.split()]


_GIVEN, _FAMILY = " ".join(GIVEN_NAMES), " ".join(FAMILY_NAMES)
_ADJECTIVES = "Amber Blue Calm Dark East Fair Green High Iron Little North Old Quiet Red Silver Wild"
_PEOPLE = _pairs("{} {}", _GIVEN, _FAMILY) + _pairs("{1}, {0}", _GIVEN, "Abara Diaz Ito Lund O'Neil")
_GOODS = _pairs(
    "{} {}", "Brass Cork Felt Glass Oak Pine Steel Tin Wool", "bowl box clock desk hook lamp mat stool tray"
)
_GOODS += _pairs('{1} {0}"', "6 9 12 18", "Frame Pipe Ruler Shelf") + _pairs("{} & {}", "Cup Jar Pot", "lid stand")
_TITLES = _pairs("The {} {}", _ADJECTIVES, "Door Hour Road Sea Tower") + _pairs(
    "{}: Part {}", "Dust Echo Tide", "1 2 3"
)
_PLACES = _pairs("{} {}", _ADJECTIVES, "Bay Creek Field Hill Point Ridge")
_SERIALS = [f"{letter}{sign}{number}" for letter in "ABKRTX" for sign in "-_#" for number in range(10, 99, 3)]

_CATEGORIES = {
    "city": "Accra;Cairo;Lima;Lyon;Oslo;Perth;Pune;São Paulo;Xi'an;Zürich;Portland, OR",
    "colour": "black;blue;green;grey;red;white;black & white;red/gold",
    "team": "Design;Legal;R&D;Sales;Support;Finance;Ops, night;QA",
    "status": "active;closed;late;new;on hold;paid;in_review",
    "genre": "crime;drama;history;poetry;sci-fi;travel;children's",
    "grade": "A;A+;B;B-;C;D;n/a",
    "insured": "yes;no;pending",
    "zone": "007;012;030;045;081;0100;0204",
    "terrain": "coast;desert;forest;marsh;moor;rock | scree",
    "carrier": "air;barge;courier;rail;road;sea",
    "note": (
        'fragile, keep dry;50% off;see #12;"as is" only;<5 left;cost > $20;in|out;ref: pending;to_check;Q&A done;'
        "owner's copy;{draft};- none -;true;size 3 < 4;ok;[old] stock;a, b, c"
    ),
}
_INTEGERS = {
    "stock": (0, 120),
    "sold": (1, 90),
    "age": (18, 70),
    "hours": (5, 60),
    "pages": (60, 900),
    "copies": (1, 40),
    "points": (0, 100),
    "wins": (0, 30),
    "altitude": (-20, 900),
    "visits": (1, 250),
    "crates": (1, 50),
    "delay": (-9, 45),
    "staff": (2, 80),
    "founded": (1950, 2020),
}
_DECIMALS = {
    "price": (1, 90),
    "weight": (1, 40),
    "wage": (12, 60),
    "rating": (1, 10),
    "temperature": (-15, 35),
    "rainfall": (0, 70),
    "fee": (2, 50),
}
_DATES = ("added", "hired", "published", "joined", "checked", "shipped")
_PARTNER_CATEGORIES = {
    "country": "Brazil;Chile;Côte d'Ivoire;Ghana;India;Japan;Korea, South;Norway",
    "tier": "basic;gold;plus;silver;trial",
}


class _Theme(NamedTuple):
    name: str
    key: str
    keys: Sequence[str]
    categories: str
    numbers: str
    day: str
    link: str


_THEMES = (
    _Theme("products", "product", _GOODS, "colour status zone grade", "stock sold price weight", "added", "supplier"),
    _Theme("employees", "employee", _PEOPLE, "team city grade insured", "age hours wage rating", "hired", "office"),
    _Theme("books", "title", _TITLES, "genre city status colour", "pages copies price rating", "published", "printer"),
    _Theme("players", "player", _PEOPLE, "city colour grade status", "points wins age fee", "joined", "club"),
    _Theme(
        "sites",
        "site",
        _PLACES,
        "terrain zone status grade",
        "altitude visits temperature rainfall",
        "checked",
        "owner",
    ),
    _Theme(
        "shipments", "shipment", _SERIALS, "carrier city insured zone", "crates delay weight fee", "shipped", "depot"
    ),
)
_CODES = [f"{letter}{digit}" for letter in "CDFHMPSV" for digit in range(1, 10)]


@cache
def _pool(name: str, cents: int) -> tuple[ColumnKind, Sequence[str]]:
    if name in _INTEGERS:
        return "integer", [str(number) for number in range(_INTEGERS[name][0], _INTEGERS[name][1] + 1)]
    if name in _DECIMALS:
        least, most = _DECIMALS[name]
        return "decimal", [f"{number / 100:g}" for number in range(100 * least, 100 * most + 1, cents)]
    if name in _DATES:
        return "date", [(date(2019, 1, 1) + timedelta(days)).isoformat() for days in range(2191)]
    return "text", (_CATEGORIES | _PARTNER_CATEGORIES)[name].split(";")


def _cells(rng: Rng, pool: Sequence[str], size: int, gaps: float) -> tuple[str, ...]:
    random, count = rng.random, len(pool)
    if not gaps:
        return tuple([pool[int(random() * count)] for _ in range(size)])
    return tuple([pool[int(random() * count)] if random() > gaps else "" for _ in range(size)])


def _column(rng: Rng, name: str, size: int, cents: int) -> Column:
    kind, pool = _pool(name, cents)
    if kind == "text" and name != "note":
        pool = rng.sample(pool, min(len(pool), rng.between(2, 3 + size // 7)))
    return Column(name, kind, _cells(rng, pool, size, 0.2 if rng.chance(0.6 if name == "note" else 0.25) else 0))


def random_tables(rng: Rng, size: int, width: int, cents: int, linked: bool = False) -> tuple[Table, ...]:
    """A table of `size` rows and `width` columns, 3 or more, whose decimals are multiples of `cents` hundredths.

    If `linked`, one more column refers to a second table, which lacks some of its keys.
    """
    theme = rng.choice(_THEMES)
    categories, numbers = rng.shuffled(theme.categories.split()), rng.shuffled(theme.numbers.split())
    names = [categories.pop(), numbers.pop(), *rng.sample([*categories[:2], *numbers, theme.day, "note"], width - 3)]
    columns = [Column(theme.key, "text", tuple(rng.sample(theme.keys, size)))]
    columns += [_column(rng, name, size, cents) for name in rng.shuffled(names)]
    if not linked:
        return (Table(theme.name, rng.choice(FORMATS), tuple(columns)),)
    count = 3 + size // 5
    codes = rng.sample(_CODES, count + 1)
    columns.append(Column(theme.link, "text", _cells(rng, codes, size, 0.08)))
    facts = [rng.choice(list(_PARTNER_CATEGORIES)), rng.choice(("staff", "founded"))]
    partner = [Column("code", "text", tuple(codes[:count])), *[_column(rng, name, count, cents) for name in facts]]
    return (
        Table(theme.name, rng.choice(FORMATS), tuple(columns)),
        Table(f"{theme.link}s", rng.choice(FORMATS), tuple(partner)),
    )
