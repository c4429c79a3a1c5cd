import pytest

from reasoning_core.core.errors import InputError
from reasoning_core.engines.interpreter import run
from reasoning_core.engines.program_reader import read_program
from reasoning_core.engines.programs import source

TEXT = """\
def f(a, b):
    return a if a > b else -1

d = {'a': 2}
x, y = 1, f(3, d['a'])
xs = [u * 2 for u in range(4) if u != 1]
while x < 3 and y > 0:
    x += 1
    if x == 1:
        break
    elif x == 2:
        xs.append(x)
    else:
        if y not in xs:
            xs[0] -= (x + 1) * 2
print(xs[::-1], 'ab'.upper())"""


def test_reading_undoes_printing():
    assert source(read_program(TEXT)) == TEXT
    assert run(read_program(TEXT)).output == "[2, 6, 4, -8] AB"


@pytest.mark.parametrize(
    "text",
    [
        *("import os", "x = 2 ** 3", "x = True", "x = 1.5", "x = 1 < 2 < 3", "x = y.__class__()", "x.clear()"),
        *("def f(a=1):\n    return a", "print(1, end='')", "x = y[z:]", "x = {1: 2}", "x = (", "x = 1\0"),
        *("x = " + "-" * 9_000 + "1", "x = " + "1 + " * 3_000 + "1", "x = 1\n" * 4_000),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        read_program(text)
