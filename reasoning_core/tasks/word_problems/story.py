"""A story is a set of linear facts about quantities, in a setting that gives them their words."""

import tomllib
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

# Besides a rate's name, a quantity's aspect is one of these. A history runs through them in order.
START = "start"
MIDWAY = ("first", "second")
END = "end"


class Quantity(Struct, frozen=True, omit_defaults=True):
    """How much of a thing an owner has. With several owners or things it is their total, or the gap between two."""

    owners: tuple[int, ...]
    things: tuple[int, ...]
    aspect: str = START
    unit: str = ""
    """Set where it is not the usual one."""
    gap: bool = False

    @property
    def is_single(self) -> bool:
        return len(self.owners) == len(self.things)


class Fact(Struct, frozen=True, omit_defaults=True):
    """`subject = sum(sources) * top / bottom + offset`, where a quantity is known by its position in the story."""

    kind: str
    subject: int
    sources: tuple[int, ...] = ()
    top: int = 1
    bottom: int = 1
    offset: int = 0
    form: int = 0
    """Picks the form of its sentence."""


class Story(Struct, frozen=True):
    setting: str
    cast: list[str]
    quantities: list[Quantity]
    facts: list[Fact]
    asked: int


class Rate(Struct, frozen=True):
    """A measure that goes with a count of things: their cost, or the boxes that they fill."""

    kind: Literal["each", "packed", "pace"]
    """Only `each` gives units per thing. The others give things per unit."""
    verb: tuple[str, str]
    unit: str
    link: str


class Setting(Struct, frozen=True):
    """settings.toml explains the fields."""

    opening: str
    verb: tuple[str, str]
    things: list[str]
    amounts: tuple[int, int]
    owner: str = "{person}"
    unit: str = ""
    link: str = ""
    rates: dict[str, tuple[int, int]] = {}
    gains: list[str] = []
    losses: list[str] = []


class Conversion(Struct, frozen=True):
    large: str
    small: str
    factor: int


class _Data(Struct):
    places: list[str]
    conversions: list[Conversion]
    abbreviations: dict[str, list[str]]
    rates: dict[str, Rate]
    settings: dict[str, Setting]


_DATA = msgspec.convert(tomllib.loads(Path(__file__).with_name("settings.toml").read_text(encoding="utf-8")), _Data)
PLACES, CONVERSIONS, ABBREVIATIONS = _DATA.places, _DATA.conversions, _DATA.abbreviations
RATES, SETTINGS = _DATA.rates, _DATA.settings


def unit_of(setting: Setting, quantity: Quantity) -> str:
    """In the singular, and empty where things are simply counted."""
    return quantity.unit or (RATES[quantity.aspect].unit if quantity.aspect in RATES else setting.unit)
