"""Units that a writer may convert between without saying so."""

from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: Fraction


_SIZES = {
    "count": {"one": "1", "pair": "2", "dozen": "12", "hundred": "100", "thousand k": "1000", "million": "1000000",
              "billion": "1000000000", "percent": "1/100"},
    "money": {"dollar euro": "100", "cent penny pennies pence": "1", "nickel": "5", "dime": "10", "quarter": "25"},
    "time": {"ms millisecond": "1/1000", "s sec second": "1", "min minute": "60", "h hr hour": "3600", "day": "86400",
             "week": "604800"},
    "calendar": {"month": "1", "year": "12", "decade": "120", "century centuries": "1200"},
    "length": {"mm millimeter millimetre": "1", "cm centimeter centimetre": "10", "m meter metre": "1000",
               "km kilometer kilometre": "1000000", "inch inches": "25.4", "ft foot feet": "304.8",
               "yd yard": "914.4", "mi mile": "1609344"},
    "mass": {"mg milligram": "1/1000", "g gram": "1", "kg kilo kilogram": "1000", "tonne": "1000000",
             "oz ounce": "28.349523125", "lb pound": "453.59237", "ton": "907184.74"},
    "metric volume": {"ml milliliter millilitre": "1", "l liter litre": "1000"},
    "kitchen volume": {"tsp teaspoon": "1", "tbsp tablespoon": "3", "cup": "48", "pint": "96", "quart": "192",
                       "gal gallon": "768"},
    "data": {"bit": "1", "byte": "8", "kb": "8000", "mb": "8000000", "gb": "8000000000"},
}  # fmt: skip
_UNITS = {
    name: Unit(dimension, Fraction(size))
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
_FAMILIAR_RATIOS = {
    "count": (2, 12, 100, 1000, 10**6, 10**9),
    "money": (100,),
    "time": (7, 24, 60, 1000, 1440, 3600),
    "calendar": (4, 12, 30, 52, 365),
    "length": (3, 12, 36, 100, 1000, 5280),
    "mass": (16, 1000, 2000),
    "metric volume": (1000,),
    "kitchen volume": (2, 3, 4, 8, 16),
    "data": (8, 1000, 1024),
}


def unit_of(word: str) -> Unit | None:
    word = word.lower()
    return _UNITS.get(word) or (_UNITS.get(word[:-1]) if word.endswith("s") and len(word) > 2 else None)


def could_convert(ratio: Fraction, unit: Unit) -> bool:
    """Whether a silent change to or from `unit` would explain two numbers in this ratio."""
    ratios = _FAMILIAR_RATIOS[unit.dimension]
    return ratio in ratios or (ratio != 0 and 1 / ratio in ratios)
