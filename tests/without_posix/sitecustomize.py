"""With this folder on PYTHONPATH, every interpreter loses what Windows lacks: groups, fork, fcntl and SIGKILL.

The standard library and other packages have code of their own for Windows, which cannot run here. So they keep
SIGKILL and the modules below, and only our code is denied them.
"""

import builtins
import os
import signal
import subprocess
import sys

for name in ("fork", "forkpty", "setpgid", "getpgid", "setpgrp", "getpgrp", "setsid", "killpg", "sched_getaffinity"):
    delattr(os, name)

SIGNALS = {name: vars(signal).pop(name) for name in ("SIGKILL", "SIGHUP", "SIGALRM", "SIGPIPE", "SIGSTOP")}
real_import, real_popen = builtins.__import__, subprocess.Popen.__init__


def called_by_us():
    return sys._getframe(2).f_globals.get("__name__", "").startswith("reasoning_core")


def hidden_signal(name):
    if name not in SIGNALS or called_by_us():
        raise AttributeError(f"module 'signal' has no attribute {name!r}")
    return SIGNALS[name]


def limited_import(name, *arguments, **options):
    if name in ("fcntl", "resource", "pwd", "termios") and called_by_us():
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return real_import(name, *arguments, **options)


def limited_popen(self, *arguments, **options):
    if any(options.get(name) for name in ("preexec_fn", "start_new_session")) or "process_group" in options:
        raise ValueError("not supported on Windows")
    real_popen(self, *arguments, **options)


signal.__getattr__, builtins.__import__, subprocess.Popen.__init__ = hidden_signal, limited_import, limited_popen
