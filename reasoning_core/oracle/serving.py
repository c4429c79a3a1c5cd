"""Serve newly trained weights with the user's own server command."""

import os
import shlex
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import monotonic, sleep

import urllib3

from reasoning_core.core.errors import InputError
from reasoning_core.core.workers import Worker, wait_for_any

LONGEST_START = 1800
LONGEST_STOP = 30


def command_words(command: str) -> list[str]:
    try:
        # On Windows a backslash is part of a path, not an escape.
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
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
    # The server is a worker's child, so that it and its own workers free the GPU even if this process is killed.
    keeper = Worker(partial(_run_server, log), fork=False)
    try:
        keeper.give(words)
        url, deadline = f"http://127.0.0.1:{port}/v1", monotonic() + LONGEST_START
        while not _is_ready(url):
            if keeper.is_ready() or monotonic() > deadline:
                cause = f"ended with status {keeper.result()}" if keeper.is_ready() else "is still not answering"
                raise InputError(f"the --serve command did not start a server, and {cause}: see {log}")
            sleep(0.2)
        try:
            yield url
        finally:
            keeper.terminate_children()
            wait_for_any([keeper], LONGEST_STOP)
    finally:
        keeper.end()


def _run_server(log: Path, words: list[str]) -> int:
    with log.open("ab") as output:
        return subprocess.call(words, stdin=subprocess.DEVNULL, stdout=output, stderr=output)


def _is_ready(url: str) -> bool:
    try:
        return urllib3.request("GET", f"{url}/models", retries=False, redirect=False, timeout=5).status != 503
    except urllib3.exceptions.HTTPError:
        return False
