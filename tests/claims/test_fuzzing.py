"""No text makes a task's facts raise."""

import random
import re

import pytest

import reasoning_core as rc
from reasoning_core.registry import list_tasks


def jumbled(row, rng, count):
    """Lines of the row with a few words exchanged for others of its own, and runs of its words in any order."""
    lines = [line.split() for line in f"{row['prompt']}\n{row['trace'] or ''}".split("\n") if line.strip()]
    words = [word for line in lines for word in line]
    words += [*re.findall(r"\w+", " ".join(words)), "0", "-1", "=", "So", "is", "²", "9" * 40]
    for _ in range(count):
        line = rng.choice(lines)[:60]
        for _ in range(rng.randint(1, 3)):
            line[rng.randrange(len(line))] = rng.choice(words)
        yield " ".join(line)
        yield " ".join(rng.choices(words, k=rng.randint(2, 12)))


@pytest.mark.parametrize("task", list_tasks())
def test_jumbled_words_raise_nothing(task):
    row = rc.generate(task, level=1, seed=5)
    for line in jumbled(row, random.Random(task), 15):
        assert all(claim.line == 0 for claim in rc.check_claims(line, row).claims)
        if row["trace"]:
            assert not rc.check_trace(row, f"{line}\nHmm, let me see").sound
