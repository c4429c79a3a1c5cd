"""What the grammar tasks share: their split key, their variants and the words for a grammar."""

from reasoning_core.core.claims import Facts
from reasoning_core.core.kinds import Kind
from reasoning_core.core.steps import A
from reasoning_core.core.task import Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.grammars.facts import GrammarFacts
from reasoning_core.tasks.grammars.language import EMPTY, P, read_rules, shape_key
from reasoning_core.tasks.grammars.sampling import VOCABULARIES

PHRASES = read_phrases(__file__)
VARIANTS = tuple(VOCABULARIES)


class GrammarTask(Task[P, A, Kind]):
    def facts(self, problem: P) -> Facts:
        return GrammarFacts(problem.language())

    def split_key(self, problem: P) -> str:
        return shape_key(read_rules(problem.grammar)[0])

    def variants_of(self, problem: P) -> list[str]:
        language = problem.language()
        tokens = {language.names[token] for token in language.grammar.terminals}
        return [name for name, vocabulary in VOCABULARIES.items() if tokens.issubset(vocabulary)]

    def grammar_text(self, problem: P, say: Say) -> str:
        empty = " " + say(PHRASES["empty"]) if EMPTY in problem.grammar else ""
        return say(PHRASES["grammar"], rules=problem.grammar, empty=empty)
