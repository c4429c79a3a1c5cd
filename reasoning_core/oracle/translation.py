"""The engine's third tier: a model puts a step into first-order logic, and Z3 decides it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rapidfuzz import fuzz

from reasoning_core.core.errors import InputError, Undecided, Unreadable
from reasoning_core.core.extraction import split_thinking
from reasoning_core.engines.entailment import ContradictoryPremises, decide, entails
from reasoning_core.engines.formulas import Apply, Connective, Distinct, Formula, Quantified, Term, conjunction, parts
from reasoning_core.models.messages import Request, chat
from reasoning_core.models.model import Model
from reasoning_core.notation.tptp import read_formula
from reasoning_core.oracle.asking import Adviser
from reasoning_core.oracle.findings import Finding, refuted, unchecked
from reasoning_core.oracle.format import Step
from reasoning_core.oracle.givens import Sources, cited_rule, sentences, wording
from reasoning_core.oracle.rule_reader import clauses

MOST_SENTENCES = 24
LONGEST_FORMULA = 1_000
# Steps are small. A tenth of the usual work decides them, and bounds what a wild translation costs.
EFFORT = 0.1

INSTRUCTIONS = """\
Translate each numbered sentence into one formula of first-order logic, in TPTP syntax:
~ not, & and, | or, => implies, <=> if and only if, ![X]: for all, ?[X]: there is.
Variables are upper case. Other names are lower case and made of the sentences' own words, with one name for one idea.
Say what each sentence says and no more, even if it is false. Write "none" for one that this logic cannot express."""
DEMONSTRATIONS = (
    (
        "1. Tom owns a boat.\n2. Whoever owns a boat can swim or is rash.\n3. Tom cannot swim.\n4. Tom is rash.",
        "1. owns_boat(tom)\n2. ![X]: (owns_boat(X) => (can_swim(X) | rash(X)))\n3. ~can_swim(tom)\n4. rash(tom)",
    ),
    (
        "1. Some birds nest in Peru.\n2. No bird was ever a fish.\n3. Ada taught Ben.",
        "1. ?[X]: (bird(X) & nests_in(X, peru))\n2. ![X]: (bird(X) => ~fish(X))\n3. taught(ada, ben)",
    ),
)

_NUMBERED = re.compile(r"^[ \t]*+(\d{1,3})[.:)][ \t]*+(.++)$", re.MULTILINE)
_DENIAL = re.compile(
    r"\b(?:not|no|never|none|nothing|nobody|neither|nor|cannot|without|false)\b|n['’]t\b", re.IGNORECASE
)
_SMALL_WORDS = frozenset(["is", "a", "an", "has", "hav", "can", "be", "of", "the", "in", "to", "not"])


def _nodes(node: Formula | Term) -> Iterator[Formula | Term]:
    yield node
    for part in parts(node):
        yield from _nodes(part)


def _symbols(*formulas: Formula) -> set[str]:
    nodes = [node for formula in formulas for node in _nodes(formula)]
    names = {node.symbol for node in nodes if isinstance(node, Apply)} - {"="}
    return names | {node.name for node in nodes if isinstance(node, Distinct)}


def _stems(text: str) -> set[str]:
    return {word[:3] for word in re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())}


def _faithful(text: str, sentence: str, all_stems: set[str]) -> Formula:
    """The formula, if it passes the tests of fidelity that need no model. Raises `Unreadable`."""
    try:
        if len(text) > LONGEST_FORMULA:
            raise InputError("the formula is too long")
        formula = read_formula(text.strip(" `").removesuffix("."))
    except InputError as error:
        raise Unreadable(f"the translation of {sentence[:200]!r} is no formula: {error}") from None
    stems = _stems(" ".join(_symbols(formula))) - _SMALL_WORDS
    if not stems <= all_stems or 2 * len(stems & _stems(sentence)) <= len(stems):
        raise Unreadable(f"the translation of {sentence[:200]!r} speaks of other things")
    negates = any(isinstance(node, Connective) and node.sign == "~" for node in _nodes(formula))
    is_literal = isinstance(formula, Connective) and formula.sign == "~" and isinstance(formula.operands[0], Apply)
    if (not negates) if _DENIAL.search(sentence) else is_literal:
        raise Unreadable(f"the translation of {sentence[:200]!r} gains or loses a negation")
    return formula


def _is_rule(formula: Formula) -> bool:
    while isinstance(formula, Quantified) and formula.sign == "!":
        formula = formula.body
    return isinstance(formula, Connective) and formula.sign in ("=>", "<=>")


class Translator:
    def __init__(self, model: Model, max_tokens: int = 1024) -> None:
        self.adviser, self._max_tokens = Adviser(model, "translator"), max_tokens

    def _translate(self, texts: Sequence[str]) -> dict[str, Formula]:
        if len(texts) > MOST_SENTENCES:
            raise Unreadable(f"the step has more than {MOST_SENTENCES} sentences")
        prompt = "\n".join(f"{number}. {text}" for number, text in enumerate(texts, 1))
        reply = self.adviser.ask(Request(chat(prompt, DEMONSTRATIONS, INSTRUCTIONS), self._max_tokens))
        if reply is None or reply.cut_off:
            raise Unreadable("the translator gave no whole reply")
        lines = {int(number): text for number, text in _NUMBERED.findall(split_thinking(reply.text).visible)}
        all_stems, formulas = _stems(" ".join(texts)), {}
        for number, text in enumerate(texts, 1):
            if wording(lines.get(number, "none")) == "none":
                raise Unreadable(f"the translator left out {text[:200]!r}")
            formulas[text] = _faithful(lines[number], text, all_stems)
        return formulas

    def check(self, step: Step, sources: Sources, is_known: Callable[[str], bool]) -> Finding:
        facts, rule, claims = sentences(step.facts), cited_rule(step), clauses(step.reasoning_result)
        if not claims:
            return unchecked("the result states nothing", "generation", "reasoning result")
        # A reworded sentence is from the problem if the sentence there that is most like it entails it.
        loose = [] if sources.assumes else [text for text in (*facts, *rule)[:MOST_SENTENCES] if not is_known(text)]
        origins = {text: _nearest(text, sources) for text in loose}
        try:
            logic = self._translate(list(dict.fromkeys([*origins.values(), *facts, *rule, *claims])))
            cited, claim = [logic[text] for text in (*facts, *rule)], conjunction([logic[text] for text in claims])
            verdict = decide(cited, claim, EFFORT)
            if verdict == "contradiction":
                return refuted("z3", "what it cites gives the opposite")
            if verdict == "neutral":
                return _not_following(" ".join([*facts, *rule]), cited, claim)
            if entails([], claim, EFFORT):
                raise Unreadable("the translation of the result says nothing")
            for text, origin in origins.items():
                if not entails([logic[origin]], logic[text], EFFORT):
                    field = "facts" if text in facts else "rule"
                    return unchecked(
                        f"neither the problem nor an earlier step says {text[:200]!r}", "generation", field
                    )
            rules = [one for one in dict.fromkeys(cited) if _is_rule(one)]
            ground = [one for one in cited if one not in rules]
            choices = [logic[text] for text in rule if logic[text] in rules] or rules
            if len(rules) > 1 + _is_rule(claim) and not any(entails([*ground, one], claim, EFFORT) for one in choices):
                return refuted("z3", "it needs more than the one rule that it cites", skips=True)
        except ContradictoryPremises:
            return refuted("z3", "what it cites is contradictory", "facts")
        except (Unreadable, InputError) as error:
            return unchecked(error)
        except Undecided as error:
            return unchecked(error, "undecided")
        assumed = sources.assumed([origins.get(text, text) for text in (*facts, *rule)])
        if assumed and claim in cited:
            return unchecked("it restates what it assumes", "generation", "reasoning result")
        return Finding("confirmed", "z3", assumed=assumed)


def _nearest(text: str, sources: Sources) -> str:
    return sources.sentences[max(sources.sentences, key=partial(fuzz.token_sort_ratio, wording(text)))]


def _not_following(grounds: str, cited: Sequence[Formula], claim: Formula) -> Finding:
    """A gap in the logic is the step's own only if the translation cannot have made it."""
    if re.search(r"\d", grounds):
        return unchecked("it may follow by arithmetic, which first-order logic lacks")
    symbols = _symbols(*cited)
    stems = {symbol: _stems(symbol) - _SMALL_WORDS for symbol in symbols | _symbols(claim)}
    renamed = any(stems[one] <= stems[other] for one in stems for other in stems if one != other)
    if renamed or any(stems[symbol] <= _stems(grounds) for symbol in _symbols(claim) - symbols):
        return unchecked("the translation names one thing in two ways")
    return refuted("z3", "it does not follow from the facts and the rule that it cites")
