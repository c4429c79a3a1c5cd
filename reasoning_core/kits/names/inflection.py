"""English number and person, for any vocabulary.

A word's key is its regular form in -s. A singular gives that form without doubt, whereas a plural does not give its
singular ("buses", "fuses").
"""

from collections.abc import Container

_PLURALS = """
    alga:algae alumnus:alumni analysis:analyses axis:axes bacterium:bacteria bison:bison cactus:cacti calf:calves
    child:children cod:cod criterion:criteria deer:deer dwarf:dwarves elf:elves fish:fish foot:feet fungus:fungi
    goldfish:goldfish goose:geese half:halves hoof:hooves jellyfish:jellyfish knife:knives larva:larvae leaf:leaves
    life:lives loaf:loaves louse:lice man:men matrix:matrices moose:moose mouse:mice nucleus:nuclei octopus:octopi
    ox:oxen person:people phenomenon:phenomena quiz:quizzes salmon:salmon scarf:scarves series:series sheep:sheep
    shelf:shelves species:species starfish:starfish thief:thieves tooth:teeth trout:trout vertex:vertices
    werewolf:werewolves wife:wives wolf:wolves woman:women
    buffalo:buffaloes dingo:dingoes domino:dominoes echo:echoes flamingo:flamingoes hero:heroes mango:mangoes
    monarch:monarchs mosquito:mosquitoes potato:potatoes stomach:stomachs tomato:tomatoes volcano:volcanoes
    zero:zeroes
    aircraft:aircraft businessman:businessmen cattle:cattle fireman:firemen fisherman:fishermen gentleman:gentlemen
    grandchild:grandchildren policeman:policemen policewoman:policewomen reindeer:reindeer salesman:salesmen
"""
_SINGULAR_OF = {plural: singular for singular, plural in (pair.split(":") for pair in _PLURALS.split())}
_THIRD_PERSON = {"have": "has", "do": "does", "go": "goes"}
_BASE = {third: base for base, third in _THIRD_PERSON.items()}
# "A human" is whoever is human. Most words are not like that: "an orange" is not whatever is orange.
_NOUNS_OF_ADJECTIVES = """
    adult african alien american asian athenian australian brazilian canadian christian egyptian european female
    german greek human immortal indian invertebrate italian male mexican mortal muslim norwegian roman
    russian spartan vegan vegetarian vertebrate
"""
_ADJECTIVE_OF = {f"{word}s": word for word in _NOUNS_OF_ADJECTIVES.split()} | {"human beings": "human"}
_PARTICIPLES = """
    beaten:beat bitten:bite bought:buy built:build caught:catch chosen:choose driven:drive eaten:eat fed:feed found:find
    given:give heard:hear held:hold hidden:hide kept:keep known:know led:lead made:make met:meet paid:pay seen:see
    sold:sell taken:take taught:teach told:tell worn:wear written:write
"""
_VERB_OF = dict(pair.split(":") for pair in _PARTICIPLES.split())
_ENDINGS = """
    oes:o ves:f ves:fe men:man children:child people:person mice:mouse i:us ae:a a:um a:on ices:ex ices:ix eaux:eau
    ses:sis sses:s zzes:z ing: ing:e ying:ie ed: ed:e ied:y our:or grey:gray
"""
_STEM_ENDINGS = [pair.split(":") for pair in _ENDINGS.split()]


def with_s(word: str) -> str:
    """The regular plural of a noun, or the third person of a verb."""
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "es"
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return _THIRD_PERSON.get(word) or word + "s"


def with_article(noun: str) -> str:
    """The noun after "a" or "an", going by its first letter and not by its sound."""
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def has_s(word: str) -> bool:
    """Whether this looks like a regular plural or a third person."""
    return word.endswith("s") and len(word) > 2 and not word.endswith(("ss", "us", "is"))


def is_plural(word: str) -> bool:
    return word in _SINGULAR_OF or (word.endswith("s") and not word.endswith(("ss", "ous")) and word not in _BASE)


def plural_key(plural: str) -> str:
    """The key of a word that is a plural, or else an adjective."""
    return with_s(_SINGULAR_OF[plural]) if plural in _SINGULAR_OF else plural


def kind_key(noun: str) -> str:
    """The key of a noun phrase in -s. A noun that means the same as its adjective has that as its key."""
    return _ADJECTIVE_OF.get(noun, noun)


def possible_stems(word: str) -> list[str]:
    """The word, and all that it may be a form of. Most of these are no words."""
    singulars = [stem for stem in (word[:-1], word[:-2], word[:-3] + "y") if stem and with_s(stem) == word]
    stems = [word, *singulars]
    for form in stems[:]:
        stems += [table[form] for table in (_SINGULAR_OF, _BASE, _VERB_OF) if form in table]
        for ending, replacement in _STEM_ENDINGS:
            if form.endswith(ending) and len(stem := form.removesuffix(ending) + replacement) > 2:
                is_doubled = ending in ("ing", "ed") and stem[-1] == stem[-2]
                stems += [stem, stem[:-1]] if is_doubled else [stem]
    return list(dict.fromkeys(stems))


def without_s(key: str, known: Container[str] = ()) -> str:
    """A word with this key: one that is `known`, or else the likeliest."""
    if key in _BASE:
        return _BASE[key]
    likely_es = key.endswith(("sses", "xes", "ches", "shes", "uses")) and not key.endswith(("ouses", "auses"))
    guesses = [key[:-3] + "y", *((key[:-2], key[:-1]) if likely_es else (key[:-1], key[:-2]))]
    fitting = [guess for guess in guesses if guess and with_s(guess) == key] or [key]
    return next((guess for guess in fitting if guess in known), fitting[0])
