"""Parse Python from any thread."""

import ast
from threading import RLock
from typing import Any

# CPython 3.11 builds every tree with one counter of depth, and raises SystemError if two threads overlap.
_ONE_AT_A_TIME = RLock()


def parse_module(text: str) -> ast.Module:
    with _ONE_AT_A_TIME:
        return ast.parse(text)


def parse_literal(text: str) -> Any:
    with _ONE_AT_A_TIME:
        return ast.literal_eval(text)
