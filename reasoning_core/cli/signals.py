"""Ctrl-C and SIGTERM stop a command, whatever it is doing."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer, current_thread, get_ident, main_thread

_RAISE_AGAIN_SECONDS = 0.02


class Stopped(Exception):
    """The command has cleaned up after a signal."""

    def __init__(self, number: int) -> None:
        super().__init__("interrupted" if number == signal.SIGINT else "terminated")
        self.status = 128 + number


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Raises `Stopped` if a signal arrives during the block.

    Python drops an exception that is raised in a finaliser or a fork hook, and some libraries swallow it or raise
    another in its place. So the signal is remembered, and an interruption that gets dropped is raised again.
    """
    owner, main_id, running = os.getpid(), get_ident(), True
    received: list[int] = []

    def signal_again() -> None:
        if running and hasattr(signal, "pthread_kill"):
            # Aimed at the main thread, which would otherwise sleep on in a system call.
            signal.pthread_kill(main_id, received[0])
        elif running:
            signal.raise_signal(received[0])

    class Interruption(KeyboardInterrupt):
        def __del__(self) -> None:
            if running:
                Timer(_RAISE_AGAIN_SECONDS, signal_again).start()

    def interrupt(number: int, _frame: object) -> None:
        if os.getpid() != owner:
            # A forked child inherited this handler, and has nothing to report.
            os._exit(128 + number)
        received.append(number)
        # The process is on its way out, and objects that were left half made would each print a traceback.
        sys.unraisablehook = lambda _unraisable: None
        raise Interruption

    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    # A shell starts its background jobs with Ctrl-C ignored, and that must stay so.
    before = {each: signal.signal(each, interrupt) for each in numbers if signal.getsignal(each) != signal.SIG_IGN}
    try:
        yield
    finally:
        running = False
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            raise Stopped(received[0]) from None
