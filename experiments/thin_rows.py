"""Write four thinner copies of a file of rows, for the last arms of weights.toml.

Each line of the file has a `task`, a `question` and an `answer`. The copies are put beside it.
"""

import json
import random
import re
import sys
from pathlib import Path
from statistics import median

FEW_TASKS = 15


def share_in_words(text: str) -> float:
    """How much of the text is ordinary words, and not digits, symbols or layout."""
    return sum(map(len, re.findall(r"\b[A-Za-z][a-z]+\b ?", text))) / len(text)


def main(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    middle_length = median(len(row["question"]) for row in rows)
    middle_share = median(share_in_words(row["question"]) for row in rows)
    few = random.Random(0).sample(sorted({row["task"] for row in rows}), FEW_TASKS)
    copies = {
        "long": [row for row in rows if len(row["question"]) > middle_length],
        "no-numbers": [row for row in rows if not re.fullmatch(r"[-+$]?[\d.,/]*\d%?", str(row["answer"]).strip())],
        "symbolic": [row for row in rows if share_in_words(row["question"]) < middle_share],
        "few-tasks": [row for row in rows if row["task"] in few],
    }
    for name, kept in copies.items():
        copy = path.with_stem(f"{path.stem}-{name}")
        copy.write_text("".join(json.dumps(row) + "\n" for row in kept), encoding="utf-8")
        print(f"{copy}: {len(kept):,} of {len(rows):,} rows")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
