"""The tokenizer that a command or a recipe names."""

import os
import sys
from functools import cache
from hashlib import sha256
from typing import Any

from reasoning_core.core.errors import InputError, needs_extra

_PROBE = "Is -1234.5 < f(x_1)?\n\n  Answer: Naïve."


@cache
def load_tokenizer(name: str) -> Any:
    """The tokenizer in a folder or under a Hub id. No code of its own is run."""
    # Workers are forked, which the threads of `tokenizers` do not survive.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    with needs_extra("train"):
        from transformers import AutoTokenizer
    try:
        # The model's own length does not bind here, and passing it would print a warning.
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False, model_max_length=sys.maxsize)
    except (OSError, ValueError, KeyError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise InputError(f"cannot load the tokenizer {name!r:.200}: {cause}") from None


def tokenizer_digest(tokenizer: Any) -> str:
    """Of its vocabulary, its chat template and what it makes of one text. The way it was saved does not count."""
    traits = (sorted(tokenizer.get_vocab().items()), tokenizer.chat_template, tokenizer.encode(_PROBE))
    return sha256(repr(traits).encode()).hexdigest()[:24]
