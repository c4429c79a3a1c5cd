"""Serve newly trained weights with the user's own server command."""

import os
import shlex
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep

import urllib3

from reasoning_core.core.errors import InputError

LONGEST_START = 1800
LONGEST_STOP = 30


def command_words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"--serve is not a command: {error}") from None
    if "{model}" not in command or "{port}" not in command:
        raise InputError("--serve needs {model} and {port}, as in 'vllm serve {model} --host 127.0.0.1 --port {port}'")
    return words


@contextmanager
def serving(command: str, weights: str, log: Path) -> Iterator[str]:
    """Runs the command, with no shell, until the block ends. Yields the server's address once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [word.replace("{port}", str(port)).replace("{model}", weights) for word in command_words(command)]
    with log.open("ab") as output:
        server = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
    try:
        url, deadline = f"http://127.0.0.1:{port}/v1", monotonic() + LONGEST_START
        while not _is_ready(url):
            if server.poll() is not None or monotonic() > deadline:
                raise InputError(f"the --serve command did not start a server: see {log}")
            sleep(0.2)
        yield url
    finally:
        # Servers start workers of their own, which would keep the GPU's memory.
        for request in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(server.pid, request)
                server.wait(LONGEST_STOP)


def _is_ready(url: str) -> bool:
    try:
        return urllib3.request("GET", f"{url}/models", retries=False, redirect=False, timeout=5).status != 503
    except urllib3.exceptions.HTTPError:
        return False
