"""Which terms some equations make equal, even where two symbols clash or a term would contain itself."""

from collections.abc import Hashable, Iterable

from reasoning_core.kits.terms.first_order import arguments, subterms


class Congruence:
    """Equal terms with one symbol have equal arguments, and equal arguments give equal terms."""

    def __init__(self, equations: Iterable[tuple[str, str]]) -> None:
        pairs = list(equations)
        self._parents = {part: part for pair in pairs for side in pair for part in subterms(side)}
        parts = {term: arguments(term) for term in self._parents}
        while True:
            for left, right in pairs:
                self._parents[self._root(left)] = self._root(right)
            self._terms: dict[Hashable, str] = {}
            by_class: dict[tuple[str, str], str] = {}
            pairs = []
            for term, inner in parts.items():
                pairs.append((term, self._terms.setdefault((term[0], *map(self._root, inner)), term)))
                pairs += zip(inner, parts[by_class.setdefault((self._root(term), term[0]), term)], strict=True)
            if not (pairs := [(left, right) for left, right in pairs if self._root(left) != self._root(right)]):
                return

    def _root(self, term: str) -> str:
        while (parent := self._parents[term]) != term:
            self._parents[term] = term = self._parents[parent]
        return term

    def _class_of(self, term: str) -> Hashable:
        shape = (term[0], *map(self._class_of, arguments(term)))
        return self._root(self._terms[shape]) if shape in self._terms else shape

    def are_equal(self, left: str, right: str) -> bool:
        return self._class_of(left) == self._class_of(right)
