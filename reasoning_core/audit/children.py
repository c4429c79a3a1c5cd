"""Outside solvers run in child processes, which must not outlive a killed audit."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def end_with(parent: int) -> None:
    """Have Linux kill this process when its parent ends. That works even inside a solver's native code."""
    if _prctl is not None:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)


def run_child(command: Sequence[str], **options: Any) -> subprocess.CompletedProcess[Any]:
    """`subprocess.run`, for a child that ends with this process."""
    return subprocess.run(command, preexec_fn=partial(end_with, os.getpid()) if _prctl else None, **options)
