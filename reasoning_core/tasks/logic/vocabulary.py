"""The words of the logic tasks, in the forms that their sentences need."""

from reasoning_core.kits.names.inflection import with_article, with_s
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.kits.names.words import OCCUPATIONS, REGULAR_VERBS, TRAITS

NAMES, VERBS = FIRST_NAMES, REGULAR_VERBS
PARTICIPLES = {verb: f"{verb.removesuffix('e')}ed" for verb in VERBS}
PLURALS = {trait: trait for trait in TRAITS} | {with_article(noun): with_s(noun) for noun in OCCUPATIONS}
WORDS = list(PLURALS)
"""What a person can be, as it reads after "is"."""
