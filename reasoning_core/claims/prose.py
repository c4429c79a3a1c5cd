"""A line as plain sentences, and how far each commits its writer."""

import re
from enum import Enum, auto

from reasoning_core.core.answers import without_latex
from reasoning_core.core.trace_text import read_line

LONGEST_SENTENCE = 2_000
_DEEPEST_FRACTION = 4

_SYMBOLS = {
    "times": "*", "cdot": "*", "ast": "*", "div": "÷", "approx": "≈", "simeq": "≈", "le": "≤", "leq": "≤", "ge": "≥",
    "geq": "≥", "ne": "≠", "neq": "≠", "lt": "<", "gt": ">", "equiv": "≡", "mod": " mod ", "bmod": " mod ",
    "to": "→", "rightarrow": "→", "Rightarrow": "⇒", "implies": "⇒", "ldots": "…", "dots": "…", "cdots": "…",
    "mid": "|", "neg": "¬", "lnot": "¬", "land": "∧", "wedge": "∧", "lor": "∨", "vee": "∨", "in": "∈", "notin": "∉",
    "gcd": "gcd", "min": "min", "max": "max", "checkmark": "✓", "boxed": "", "lambda": "λ", "beta": "β",
    "mapsto": "↦", "longrightarrow": "→", "epsilon": "ε", "varepsilon": "ε", "delta": "δ",
}  # fmt: skip
_COMMAND = re.compile(r"\\([A-Za-z]++)")
_TEXT = re.compile(r"\\(?:text(?:bf|it|rm)?|mathrm|mathbf|operatorname|boxed)\{([^{}]*+)\}")
_GROUP = r"\{([^{}]*+)\}"
_INNERMOST = (
    (re.compile(r"\\[dt]?frac\{(\d++)\}\{(\d++)\}"), r"(\1/\2)"),
    (re.compile(rf"\\[dt]?frac{_GROUP}{_GROUP}"), r"((\1)/(\2))"),
    (re.compile(rf"\\[dt]?binom{_GROUP}{_GROUP}"), r"C(\1, \2)"),
    (re.compile(rf"\\sqrt{_GROUP}"), r"sqrt(\1)"),
    (re.compile(rf"\\pmod{_GROUP}"), r" (mod \1)"),
    (re.compile(rf"\^{_GROUP}"), r"^(\1)"),
    (re.compile(r"_\{(\w++)\}"), r"_\1"),
    (_TEXT, r"\1"),
    (re.compile(rf"\\xrightarrow{_GROUP}"), r" -\1-> "),
)
_MIXED_NUMBER = re.compile(r"(?<=\d) ?\\[dt]?frac\{(\d++)\}\{(\d++)\}")
_LATEX_FRAME = re.compile(r"\\(?:begin|end)\{\w++\*?\}|\\[()\[\]]|\\\\|&(?= *[=\\≈])|\\(?=[$%])")
# Stars between operands, as in `2**3` and `2 ** 3`, are a power.
_BOLD = re.compile(r"(?<![\w) ])\*\*|(?<= )\*\*(?! )|(?<! )\*\*(?![\w(-])|`++|</?(?:answer|think|b|i|em|strong)>")
_DOLLAR = re.compile(r"\$\$?")
# The dot of a binder ends no sentence.
_BINDER = re.compile(r"λ ?([a-z][\w' ]{0,12}+\.) ?(?![A-Z][a-z])")
_HEADING = re.compile(r"#{1,6} ++")
_SPELLINGS = str.maketrans({"−": "-", "×": "*", "·": "*", "⋅": "*", "∗": "*", "’": "'", "\t": " "})
_SPACES = str.maketrans("\u00a0\u2009\u202f", "   ")
_SENTENCE_END = re.compile(r"(?<=[.?])(?<!\.\.\.)(?<!e\.g\.)(?<!i\.e\.) ++(?=[^a-z*/+=÷ -])|(?<=[^\d)]!) ++|; ++")
_TRIAL = re.compile(
    r"(?:(?:now|next|first|so|let's),? )?try(?:ing)? (?!this|the following)[^:]{1,80}+: ", re.IGNORECASE
)


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE)


_SUPPOSES = _words(r"suppos\w++|assum\w++|imagine|pretend|hypothetically|what if|try(?:ing)?|guess\w*+|case \w{1,3}")
_WONDERS = _words(r"whether|maybe|perhaps|might|could|possibly|(?:check|see|test) if|claims?|claimed|thinks?|wrote")
_DENIES = re.compile(
    r"[✗✘❌]|\b(?:false|wrong|incorrect\w*+|mistake\w*+|error|typo|contradict\w*+|impossible|absurd|inconsistent"
    r"|fail\w*+|nope|invalid|no solutions?|untrue|instead of|rather than|would (?:mean|require|give|force|imply)"
    r"|(?:not|n't) (?:true|right|correct|hold|work|the case|possible|so|valid|write|say)|can(?:not|'t) (?:be|hold)"
    r"|(?:it|this|that|which) (?:is|does)(?: not|n't)[.,)]|we (?:need|want|require))(?!\w)|[,:→⇒(—-] *no[.)!]?$",
    re.IGNORECASE,
)
_OPENS_WITH_DENIAL = re.compile(
    r"(?:no|nope|wait|oops|hmm+|actually|false|wrong|impossible|correction|scratch that|my mistake)\b(?! [a-z])"
    r"|(?:but )?(?:a |this |that |which |it )?(?:is |'s |was |gives )?(?:a |clearly )?"
    r"(?:false|wrong|incorrect|impossible|absurd|contradict|mistake|fails|not (?:true|right|correct|possible))",
    re.IGNORECASE,
)
_CORRECTS = _words(r"wrong\w*+|incorrect\w*+|mis(?:take|read)\w*+|error|typo|instead|rather|wait|oops|were|not true")
# "If someone is red, they are big" quotes a rule, and sets up no case.
_IF = r"(?:if|unless)(?! (?:some|any)(?:one|body|thing)\b)"
_CONDITIONAL = _words(r"if|unless|when(?:ever)?|while|until|would|either|or|otherwise|were")
_COUNTERFACTUAL = _words(r"if|unless|would|either|otherwise|were")
_QUOTED_RULE = re.compile(r"\bif (?:some|any)(?:one|body|thing)\b[^:;]{1,200}?(?=, so |[\"”)])", re.IGNORECASE)
_SOLVING_GIVES = re.compile(r"\bsolving(?: for \w| this| these| it)?(?:[,:]| gives| yields)", re.IGNORECASE)
_DEMANDS = _words(r"no|not|never|must|needs?|needed|wants?|requir\w++|should|check\w*+|test\w*+|but|condition|solv\w++")
_ENDS_SUPPOSITION = _words(r"contradict\w*+|impossible|absurd")
_SETS_A_CONDITION = _words(rf"{_IF}|otherwise|cases?|(?<![\w,] )(?:when|were|had)")
_REJECTS_A_CASE = _words(r"violat\w++|conflicts?|clash\w*+|fails|ruled out")
_GOES_ON = _words(r"so|then|thus|hence|therefore|and|but|also|th(?:at|is)|which|it|here|now|we (?:get|have|then)")


class Stance(Enum):
    ASSERTS = auto()
    CONDITIONAL = auto()
    """What it says of the problem may rest on an "if". Its arithmetic is still meant."""
    DENIES = auto()
    """It may quote something false in order to reject it."""
    WONDERS = auto()
    """A question, or someone else's claim."""
    SUPPOSES = auto()
    """What follows, in later sentences too, may rest on it."""


def plain(line: str) -> str:
    r"""A line without its bullet, Markdown and LaTeX.

    >>> plain(r"- **Half:** $\frac{9}{2} \times 2 = \boxed{9}$")
    'Half: (9/2) * 2 = 9'
    """
    text = line.strip()
    if heading := _HEADING.match(text):
        text = text[heading.end() :]
    text = read_line(text, False).body
    if "\\" in text or "{" in text:
        text = _MIXED_NUMBER.sub(r" \1/\2", without_latex(_LATEX_FRAME.sub("", text)))
        for _ in range(_DEEPEST_FRACTION):
            for pattern, replacement in _INNERMOST if "{" in text else ():
                text = pattern.sub(replacement, text)
        text = _COMMAND.sub(lambda command: _SYMBOLS.get(command[1], command[0]), text)
    if not text.isascii():
        text = text.translate(_SPELLINGS).translate(_SPACES)
        text = _BINDER.sub(r"λ\1", text)
    return " ".join(_DOLLAR.sub("", _BOLD.sub("", text)).split())


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if 0 < len(sentence) <= LONGEST_SENTENCE]


def stance(sentence: str, following: str) -> Stance:
    if _SUPPOSES.search(sentence):
        return Stance.SUPPOSES
    if "?" in sentence or _WONDERS.search(sentence):
        return Stance.WONDERS
    if _DENIES.search(sentence) or _OPENS_WITH_DENIAL.match(following):
        return Stance.DENIES
    is_conditional = _CONDITIONAL.search(sentence) and _CONDITIONAL.search(_QUOTED_RULE.sub("", sentence))
    return Stance.CONDITIONAL if is_conditional else Stance.ASSERTS


def is_outright(sentence: str, following: str, taken: Stance) -> bool:
    """Whether it means what it says, though it may have an "or" or open as in "Try reverse: ..."."""
    if taken is Stance.SUPPOSES and (trial := _TRIAL.match(sentence)):
        taken = stance(sentence[trial.end() :], following)
    return taken is Stance.ASSERTS or (taken is Stance.CONDITIONAL and not _COUNTERFACTUAL.search(sentence))


def is_corrected(sentence: str, following: str) -> bool:
    """Whether its writer may quote it as a mistake, or take it back at once."""
    return bool("?" in sentence or _CORRECTS.search(sentence) or _OPENS_WITH_DENIAL.match(following))


def may_be_a_test(sentence: str) -> bool:
    """Whether a comparison in it may be a condition that is put to the test, as in "we must have 3 > 5"."""
    return bool(_DEMANDS.search(_SOLVING_GIVES.sub("", sentence)) or _CONDITIONAL.search(sentence))


def sets_a_condition(sentence: str) -> bool:
    return bool(_SETS_A_CONDITION.search(sentence))


def ends_condition(sentence: str) -> bool:
    return ends_supposition(sentence) or bool(_REJECTS_A_CASE.search(sentence))


def goes_on(line: str) -> bool:
    """Whether a line opens as the sequel of the one before."""
    return line.startswith(("=", "≈", "→", "⇒", "->")) or bool(_GOES_ON.match(line))


def ends_supposition(sentence: str) -> bool:
    return bool(_ENDS_SUPPOSITION.search(sentence))
