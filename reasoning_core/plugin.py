"""What a task of another package imports. docs/writing-a-task.md explains each name."""

from reasoning_core.core.answer_types import AnswerType, Items, Judgement, Label, Number, SequenceOf, SetOf, Verbatim
from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted, Reject, Skipped, Undecided, Unreadable
from reasoning_core.core.fields import Field, Integer, Slipping, Truth, flipped, in_one_item, listed, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.probes import Boosting, Learner, Probes
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Phrase, Say, read_phrases

__all__ = [
    "AnswerType", "Boosting", "Draw", "Facts", "Field", "Integer", "Items", "Judgement", "Kind", "Kinds", "Label",
    "Learner", "Ledger", "Number", "Phrase", "Probes", "Refuted", "Reject", "Say", "Search", "SequenceOf",
    "SetOf", "Skipped", "Slipping", "Solved", "Spec", "Statement", "Task", "Truth", "Undecided", "Unreadable",
    "Verbatim", "flipped", "in_one_item", "listed", "number_off", "read_phrases", "require",
]  # fmt: skip
