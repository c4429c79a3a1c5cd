import pytest

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Unreadable

BOOK = Phrasebook({"sum": ["Add {a} and {b}."], "double": ["Add {a} and {a}. Twice!"]}, {"a": r"\d+", "b": r"\d+"})


def test_the_longest_known_sentence_is_taken():
    reading = BOOK.read("Add 1 and 2.\n\nAdd 3 and 3. Twice!")
    assert reading == [("sum", {"a": "1", "b": "2"}), ("double", {"a": "3"})]
    with pytest.raises(Unreadable, match="2 sentences"):
        reading.one("sum", "double")


def test_an_unknown_sentence_is_refused_until_it_is_added():
    with pytest.raises(Unreadable, match="Total 3"):
        BOOK.read("Add 1 and 2. Total 3 and 4.")
    assert len(BOOK.extended({"sum": ["Total {a} and {b}."]}).read("Add 1 and 2. Total 3 and 4.").every("sum")) == 2
