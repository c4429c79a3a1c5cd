"""The `reasoning-core` command."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import NoReturn

from reasoning_core.cli.signals import Stopped, stopping_on_signals
from reasoning_core.core.errors import InputError, MissingExtraError, ReasoningCoreError, unknown_name
from reasoning_core.core.files import NO_ROOM
from reasoning_core.core.version import VERSION

# Each command is a module here, with `add_arguments(parser)` and `run(arguments)`. Only the one called is imported.
COMMANDS = {
    "list": "list the tasks",
    "sample": "print a few rows of a config",
    "gallery": "print a Markdown page with a row of each task",
    "stream": "write a config's rows as JSON lines",
    "tokenize": "write a mix as the .bin and .idx files of Megatron",
    "build": "write configs as a folder of Parquet that stock datasets loads",
    "release": "build, verify, compare, report on and publish a versioned release",
    "score": "grade replies from a file of JSON lines",
    "eval": "run a model on our tasks or on question sets, and report its accuracy",
    "lm-eval": "run lm-evaluation-harness with our tasks added to its own",
    "experiment": "train small models with and without our data, and compare them",
    "verify-traces": "check the steps of replies that you have, and keep the sound ones",
    "refine": "search for verified reasoning with a model, and train it on that",
    "serve": "offer a mix as an OpenEnv environment",
    "check": "test tasks against the contract",
    "audit": "have outside solvers re-solve rows from their prompts",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _run(words: Sequence[str], defaults: Mapping[str, object]) -> int:
    parser = Parser(prog="reasoning-core", description="Procedural reasoning data with verified answers and traces.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=text, description=text) for name, text in COMMANDS.items()}
    if not words or words[0].startswith("-"):
        parser.parse_args(words[:1] or ["--help"])
    if words[0] not in COMMANDS:
        raise unknown_name("command", words[0], COMMANDS)
    command, parser = import_module(f"{__name__}.{words[0].replace('-', '_')}_command"), parsers[words[0]]
    command.add_arguments(parser)
    parser.set_defaults(**defaults)
    arguments, extra = parser.parse_known_args(words[1:])
    if extra and extra[0].startswith("-"):
        raise unknown_name("option", extra[0], getattr(arguments, "parser", parser)._option_string_actions)
    if extra:
        parser.error(f"unexpected argument {extra[0]!r}")
    status: int | None = command.run(arguments)
    sys.stdout.flush()
    return status or 0


def _fail(message: object, status: int) -> int:
    print("reasoning-core:", *str(message).splitlines(), file=sys.stderr)
    return status


def _drop_unwritten_output() -> None:
    """Python flushes at exit, which complains if a pipe's reader has gone, and waits if it has stopped reading."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(words: Sequence[str] | None = None, **defaults: object) -> int:
    try:
        with stopping_on_signals():
            return _run(sys.argv[1:] if words is None else words, defaults)
    except Stopped as stop:
        if not sys.stdout.seekable():
            _drop_unwritten_output()
        return _fail(stop, stop.status)
    except BrokenPipeError:
        _drop_unwritten_output()
        return 0
    except (InputError, MissingExtraError) as error:
        return _fail(error, 2)
    except OSError as error:
        if error.errno in NO_ROOM:
            # The files that commands write name themselves, so a nameless one is where the output was sent.
            if not error.filename:
                _drop_unwritten_output()
            return _fail(f"{error.filename or 'standard output'}: {error.strerror}", 1)
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error, 2)
    except ReasoningCoreError as error:
        return _fail(error, 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
