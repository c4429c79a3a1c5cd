"""Builds a story from its answer backwards.

Each fact ties a quantity to new ones, so the facts never clash and no answer has two routes. An irrelevant fact is
made by the same moves, from any quantity, and leads nowhere.
"""

from collections.abc import Callable

from msgspec.structs import replace

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.tasks.word_problems.leeway import Leeway, Leeways
from reasoning_core.tasks.word_problems.relations import CHANGES, COMPARISONS, SHARINGS, Relation, relate, share_out
from reasoning_core.tasks.word_problems.story import (
    CONVERSIONS,
    END,
    MIDWAY,
    PLACES,
    RATES,
    SETTINGS,
    START,
    Fact,
    Quantity,
    Story,
    unit_of,
)

FORMS = 840
"""A multiple of most counts of sentence forms, so that they are about equally likely."""
TRIES = 40
_ANY_AMOUNT = range(2, 10**9)
_SETTING_NAMES = list(SETTINGS)


class Plot:
    """A story in the making.

    A move accounts for a quantity whose value is settled, in `steps` steps, the last of which runs `backward` or not.
    It returns False, having changed nothing, if it does not fit. With no steps it adds a fact that leads nowhere.
    """

    def __init__(self, rng: Rng, level: float) -> None:
        self.rng = rng
        self.name = rng.choice(_SETTING_NAMES)
        self.setting = setting = SETTINGS[self.name]
        least, most = setting.amounts
        most = min(most, 2 * least + int(40 + 30 * level))
        self.sensible = dict.fromkeys([START, *[END] * bool(setting.losses)], range(least, most + 1))
        for name, (low, high) in setting.rates.items():
            if RATES[name].kind == "each":
                self.sensible[name] = range(least * low, min(most * (low + high) // 3, int(150 + 250 * level)))
            else:
                self.sensible[name] = range(2, most // low + 1)
        self.quantities: list[Quantity] = []
        self.values: list[int] = []
        self.facts: list[Fact] = []
        self.leeways = Leeways()
        self.least_leeway = min(7, int(3 + level))
        self.asked = 0
        self.cast_size = 1
        self.holdings: set[tuple[int, int]] = set()
        self.crossed: set[tuple[int, int]] = set()
        """The holdings with a rate or a history. None has two, as a rate would then be of an unclear amount."""

    def ask(self, steps: int, backward: bool) -> "Plot":
        """Draw the question and all the facts that it needs."""
        rng = self.rng
        aspect = rng.choice([START, *self.sensible, *[START] * (4 * backward)])
        quantity = Quantity((0,), (rng.below(len(self.setting.things)),), aspect)
        value = self._any_value(aspect)
        if not backward and rng.chance(0.35):
            gap = rng.chance(0.3)
            three = not gap and value > 6 * self.sensible[aspect].start and rng.chance(0.4)
            parts = [quantity, *self._siblings(quantity, 2 if three else 1)]
            self._combine(self._add(_joined(parts, gap), value // 2 + 2 if gap else value), parts, steps)
        else:
            in_other_unit = not backward and rng.chance(0.35)
            if in_other_unit:
                values = (self._any_value(aspect) for _ in range(10))
                value = next((other for other in values if self._conversion(quantity, other)), value)
            asked = self._add(quantity, value)
            if in_other_unit and (converted := self._converted(asked)) is not None:
                self.asked, steps, backward = converted, steps - 1, rng.chance(0.3)
            self._explain(asked, steps, backward)
        return self

    def distract(self, count: int) -> None:
        rng = self.rng
        for _ in range(count):
            singles = [
                place
                for place, quantity in enumerate(self.quantities)
                if quantity.is_single and not quantity.unit and quantity.aspect not in MIDWAY
            ]
            if rng.chance(0.25):
                (like,) = self._siblings(self.quantities[rng.choice(singles)], 1)
                self._explain(self._add(like, self._any_value(like.aspect)), 0)
            elif not any(rng.choice(_ASIDES)(self, rng.choice(singles), 0, rng.chance(0.6)) for _ in range(TRIES)):
                raise Reject("no irrelevant fact fits")

    def story(self) -> Story:
        names = PLACES if "{place}" in self.setting.owner else FIRST_NAMES
        if self.cast_size > len(names):
            raise Reject("too few names")
        cast = self.rng.sample(names, self.cast_size)
        return Story(self.name, cast, self.quantities, self.rng.shuffled(self.facts), self.asked)

    def _explain(self, place: int, steps: int, backward: bool | None = None) -> None:
        """Make the quantity's value follow in so many steps. With none it is given, and with fewer it is left."""
        if steps == 0:
            self.facts.append(Fact("given", place, offset=self.values[place], form=self.rng.below(FORMS)))
        elif steps > 0:
            rng = self.rng
            for _ in range(TRIES):
                if rng.choice(_MOVES)(self, place, steps, rng.chance(0.4) if backward is None else backward):
                    return
            raise Reject("no fact fits")

    def compare(self, place: int, steps: int, backward: bool) -> bool:
        quantity, rng = self.quantities[place], self.rng
        sensible = self.sensible[quantity.aspect]
        if not (relation := relate(rng, rng.choice(COMPARISONS), self.values[place], backward, sensible)):
            return False
        if self._leeway_left(self.leeways[place], relation, backward, sensible) is None:
            return False
        value = relation.other(backward)
        # A value that comes round again mostly means that this fact undoes others.
        if value in (self.values[0], *self.values[-2:]):
            return False
        if steps > 1 and not backward and value > 3 * sensible.start and rng.chance(0.25):
            pair = self._siblings(quantity, 2)
            self._combine(self._link(place, _joined(pair), relation, backward), pair, steps - 1)
        else:
            self._explain(self._link(place, self._siblings(quantity, 1)[0], relation, backward), steps - 1)
        return True

    def rate(self, place: int, steps: int, backward: bool) -> bool:
        quantity, rates = self.quantities[place], self.setting.rates
        name = self.rng.choice(list(rates)) if rates and quantity.aspect == START else quantity.aspect
        if name not in rates or backward != (quantity.aspect == START) or _holding(quantity) in self.crossed:
            return False
        kind, (low, high), aspect = RATES[name].kind, rates[name], name if backward else START
        scales = [(rate, 1) if kind == "each" else (1, rate) for rate in range(low, high + 1)]
        if not (relation := relate(self.rng, kind, self.values[place], backward, self.sensible[aspect], scales)):
            return False
        if self._leeway_left(self.leeways[place], relation, backward, self.sensible[aspect]) is None:
            return False
        self.crossed.add(_holding(quantity))
        self._explain(self._link(place, replace(quantity, aspect=aspect), relation, backward), steps - 1)
        return True

    def change(self, place: int, steps: int, backward: bool) -> bool:
        quantity, rng = self.quantities[place], self.rng
        if not self.setting.losses or quantity.aspect != (START if backward else END):
            return False
        relations, value, leeway, sensible = [], self.values[place], self.leeways[place], self.sensible[START]
        for _ in range(rng.between(1, min(3, steps or 2))):
            relation = relate(rng, rng.choice(CHANGES), value, backward, sensible)
            if relation and (left := self._leeway_left(leeway, relation, backward, sensible)):
                relations.append(relation)
                value, leeway = relation.other(backward), left
        if value == self.values[place] or _holding(quantity) in self.crossed:
            return False
        self.crossed.add(_holding(quantity))
        midway = MIDWAY[: len(relations) - 1]
        for relation, aspect in zip(relations, [*midway, END] if backward else [*midway[::-1], START], strict=True):
            place = self._link(place, replace(quantity, aspect=aspect), relation, backward)
        self._explain(place, steps - len(relations))
        return True

    def share(self, place: int, steps: int, backward: bool) -> bool:
        """The quantity is part of a total. The other part is known, or else how the two compare."""
        quantity, value, rng = self.quantities[place], self.values[place], self.rng
        sensible, is_source = self.sensible[quantity.aspect], rng.chance(0.5)
        if not backward or not (relation := relate(rng, rng.choice(SHARINGS), value, is_source, sensible)):
            return False
        partner, outsider = self._siblings(quantity, 2)
        compared = steps > 0 and rng.chance(0.5)
        partner_value = relation.other(is_source)
        other = self._link(place, partner, relation, is_source) if compared else self._add(partner, partner_value)
        total = self._add(_joined(rng.shuffled([quantity, partner])), value + partner_value)
        self.facts.append(Fact("sum", total, (place, other)))
        for_total = steps - 1 if compared else rng.below(steps) // 2
        if for_total:
            outers = (relate(rng, rng.choice(COMPARISONS), self.values[total], True, sensible) for _ in range(TRIES))
            if not (outer := next(filter(None, outers), None)):
                raise Reject("nothing compares with a total")
            self._explain(self._link(total, outsider, outer, True), for_total - 1)
        else:
            self._explain(total, 0)
        if not compared:
            self._explain(other, steps - 1 - for_total)
        return True

    def convert(self, place: int, steps: int, backward: bool) -> bool:
        """The quantity is given in another unit, unless the question is in one."""
        if steps != 1 or self.quantities[self.asked].unit or (converted := self._converted(place)) is None:
            return False
        self._explain(converted, 0)
        return True

    def _conversion(self, quantity: Quantity, value: int) -> tuple[str, Relation] | None:
        """Another unit in which this is a handy whole amount, and how it follows."""
        unit = unit_of(self.setting, quantity)
        for conversion in CONVERSIONS:
            factor = conversion.factor
            if unit == conversion.small and value > factor and value % factor == 0:
                return conversion.large, Relation("unit", 1, factor, 0, value // factor, value)
            if unit == conversion.large and value <= 15:
                return conversion.small, Relation("unit", factor, 1, 0, value * factor, value)
        return None

    def _converted(self, place: int) -> int | None:
        quantity = self.quantities[place]
        if (conversion := self._conversion(quantity, self.values[place])) is None:
            return None
        unit, relation = conversion
        return self._link(place, replace(quantity, unit=unit), relation, True)

    def _combine(self, place: int, parts: list[Quantity], steps: int) -> None:
        """Account for the total of two or three parts, or the gap between two. One may follow from another."""
        whole, value, rng = self.quantities[place], self.values[place], self.rng
        sensible = self.sensible[whole.aspect]
        third = [self._add(last, rng.between(sensible.start, value // 2)) for last in parts[2:]]
        for part in third:
            for_third = rng.below(steps) // 2
            self._explain(part, for_third)
            value, steps = value - self.values[part], steps - for_third
        if steps > 1 and rng.chance(0.6) and (relation := share_out(rng, value, whole.gap, sensible)):
            first = self._add(parts[0], relation.subject)
            second = self._link(first, parts[1], relation, False)
            self._explain(second if rng.chance(0.7) else first, steps - 2)
        else:
            part = rng.between(sensible.start, sensible.stop - 1 - value if whole.gap else value - sensible.start)
            other = part + value if whole.gap else value - part
            if part not in sensible or other not in sensible:
                raise Reject("an amount has no two sensible parts")
            first, second = self._add(parts[0], other), self._add(parts[1], part)
            for_first = rng.below(steps)
            self._explain(first, for_first)
            self._explain(second, steps - 1 - for_first)
        if whole.gap:
            self.facts.append(Fact("gap", first, (place, second)))
        else:
            self.facts.append(Fact("sum", place, (first, second, *third)))

    def _any_value(self, aspect: str) -> int:
        rng, sensible = self.rng, self.sensible[aspect]
        if aspect in RATES and RATES[aspect].kind == "each":
            rate = rng.between(*self.setting.rates[aspect])
            return rate * rng.between(self.sensible[START].start, min(self.sensible[START][-1], sensible[-1] // rate))
        return rng.choice(sensible)

    def _leeway_left(self, leeway: Leeway, relation: Relation, backward: bool, sensible: range) -> Leeway | None:
        """None if the relation would leave its amounts too few other values."""
        left = leeway.across(relation, backward, sensible)
        return left if left.others >= min(self.least_leeway, leeway.others) else None

    def _range_of(self, quantity: Quantity) -> range:
        if quantity.unit or not quantity.is_single:
            return _ANY_AMOUNT
        return self.sensible[START if quantity.aspect in MIDWAY else quantity.aspect]

    def _add(self, quantity: Quantity, value: int) -> int:
        sensible = self._range_of(quantity)
        self.leeways.add(Leeway(1, value - sensible.start, sensible.stop - 1 - value), None)
        return self._record(quantity, value)

    def _record(self, quantity: Quantity, value: int) -> int:
        self.quantities.append(quantity)
        self.values.append(value)
        for owner in quantity.owners:
            self.cast_size = max(self.cast_size, owner + 1)
            for thing in quantity.things:
                self.holdings.add((owner, thing))
        return len(self.values) - 1

    def _link(self, place: int, quantity: Quantity, relation: Relation, backward: bool) -> int:
        """Add a quantity, and the fact that ties it to the one at `place`."""
        self.leeways.add(self.leeways[place].across(relation, backward, self._range_of(quantity)), place)
        new = self._record(quantity, relation.other(backward))
        subject, source = (new, place) if backward else (place, new)
        kind, top, bottom, offset, _, _ = relation
        self.facts.append(Fact(kind, subject, (source,), top, bottom, offset, self.rng.below(FORMS)))
        return new

    def _siblings(self, quantity: Quantity, count: int) -> list[Quantity]:
        """Quantities like this one, of holdings not yet spoken of. All differ in the thing, or all in the owner."""
        (owner, thing), rng, taken = _holding(quantity), self.rng, self.holdings
        if rng.chance(0.4):
            things = [other for other in range(len(self.setting.things)) if other != thing]
            if len(things := [other for other in things if (owner, other) not in taken]) >= count:
                return [Quantity((owner,), (other,), quantity.aspect) for other in rng.sample(things, count)]
        owners = rng.shuffled(
            [other for other in range(self.cast_size) if other != owner and (other, thing) not in taken]
        )
        owners += range(self.cast_size, self.cast_size + count)
        return [Quantity((other,), (thing,), quantity.aspect) for other in owners[:count]]


_Move = Callable[[Plot, int, int, bool], bool]
_ASIDES: tuple[_Move, ...] = (*[Plot.compare] * 4, *[Plot.rate, Plot.change] * 3, Plot.share)
_MOVES: tuple[_Move, ...] = (*[Plot.compare] * 4, *[Plot.rate, Plot.change] * 5, *[Plot.convert] * 3, *[Plot.share] * 2)


def _holding(quantity: Quantity) -> tuple[int, int]:
    return quantity.owners[0], quantity.things[0]


def _joined(parts: list[Quantity], gap: bool = False) -> Quantity:
    owners, things = zip(*map(_holding, parts), strict=True)
    return Quantity(tuple(dict.fromkeys(owners)), tuple(dict.fromkeys(things)), parts[0].aspect, gap=gap)
