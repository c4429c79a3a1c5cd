import gc
import time
from concurrent.futures import ThreadPoolExecutor

from reasoning_core.core.python_syntax import parse_literal, parse_module


def test_threads_that_switch_in_mid_parse_do_not_disturb_each_other():
    text = str([[number] for number in range(400)])

    def parse_from(depth):
        return parse_from(depth - 1) if depth else (len(parse_module(text).body), len(parse_literal(text)))

    def let_another_thread_run(*_):
        time.sleep(0.001)

    gc.callbacks.append(let_another_thread_run)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(parse_from, range(40))) == {(1, 400)}
    finally:
        gc.callbacks.remove(let_another_thread_run)
