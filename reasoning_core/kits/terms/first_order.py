"""First-order terms held as short strings, such as `f(X,g(a))`, so that substitution is `str.replace`.

A symbol is one lower-case letter, and always has the same number of arguments. A variable is one capital.
"""

from collections.abc import Mapping

# Unification can double a term with each variable.
_MAX_UNIFIED = 5_000


def term_end(text: str, start: int) -> int:
    """Where the term that opens at `start` ends."""
    end = start + 1
    if text[end : end + 1] == "(":
        end = text.index(")", end) + 1
        while text.count("(", start, end) != text.count(")", start, end):
            end = text.index(")", end) + 1
    return end


def subterms(text: str) -> list[str]:
    """The term itself, and all within it."""
    return [text[start : term_end(text, start)] for start, letter in enumerate(text) if letter.isalpha()]


def arguments(term: str) -> list[str]:
    found, start = [], 2
    while start < len(term):
        found.append(term[start : term_end(term, start)])
        start += len(found[-1]) + 1
    return found


def unified(left: str, right: str, target: str) -> str | None:
    """`target` under the most general unifier of two terms or atoms; None if they have none.

    >>> unified("p(A,f(A))", "p(c,N)", "q(N)")
    'q(f(c))'
    """
    while left != right:
        at = 0
        while left[at] == right[at]:
            at += 1
        if not left[at].isupper():
            if not right[at].isupper():
                return None
            left, right = right, left
        variable, term = left[at], right[at : term_end(right, at)]
        if variable in term:
            return None
        left, right = left[at:].replace(variable, term), right[at:].replace(variable, term)
        target = target.replace(variable, term)
        if len(left) + len(right) + len(target) > _MAX_UNIFIED:
            return None
    return target


def matched(pattern: str, text: str, bindings: dict[str, str]) -> dict[str, str] | None:
    """`bindings`, extended so that they turn `pattern` into the start of `text`; None if nothing does."""
    bindings, at = bindings.copy(), 0
    for character in pattern:
        if character.isupper():
            term = text[at : term_end(text, at)]
            if bindings.setdefault(character, term) != term:
                return None
            at += len(term)
        elif character == text[at]:
            at += 1
        else:
            return None
    return bindings


def variables_in(text: str) -> list[str]:
    """In order of first occurrence."""
    return list(dict.fromkeys(filter(str.isupper, text)))


def instance(text: str, bindings: Mapping[str, str]) -> str:
    """`text` with all of `bindings` put in at once."""
    return "".join([bindings.get(letter, letter) for letter in text])


def unifier(left: str, right: str) -> dict[str, str] | None:
    """The most general unifier. No value holds a variable that has a value itself.

    >>> unifier("f(X,Y)", "f(g(Y),a)")
    {'X': 'g(a)', 'Y': 'a'}
    """
    variables = variables_in(left + right)
    if (values := unified(left, right, " ".join(variables))) is None:
        return None
    return {name: value for name, value in zip(variables, values.split(), strict=True) if name != value}


def differences(left: str, right: str) -> list[tuple[str, str]]:
    """The pairs of subterms that stand at the same place, under equal symbols, and start differently."""
    pairs, here, there = [], 0, 0
    while here < len(left):
        if left[here] == right[there]:
            here, there = here + 1, there + 1
        else:
            one, other = left[here : term_end(left, here)], right[there : term_end(right, there)]
            pairs.append((one, other))
            here, there = here + len(one), there + len(other)
    return pairs
