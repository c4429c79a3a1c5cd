import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from tempfile import TemporaryDirectory

from reasoning_core.cli import options
from reasoning_core.core.errors import InputError, needs_extra
from reasoning_core.evaluation.exams import LEVELS
from reasoning_core.models.options import between


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--levels", type=options.levels, default=LEVELS, help="default: 0,5")
    add("--rows", type=between(1, 10**5), default=200, help="for each task and level (default: %(default)s)")
    options.add_seed(parser)
    add("action", choices=["run", "ls", "validate"], help="the harness's command")
    add("words", nargs=REMAINDER, metavar="...", help="the harness's own options, such as --tasks reasoning_core_all")


def run(arguments: Namespace) -> None:
    if any(word.partition("=")[0] == "--include_path" for word in arguments.words):
        raise InputError("the harness takes one --include_path, which our tasks need: name your own files in --tasks")
    with needs_extra("lm-eval"):
        from lm_eval.__main__ import cli_evaluate

        from reasoning_core.integrations.lm_eval import write_tasks

    with TemporaryDirectory(prefix="reasoning-core-") as folder:
        write_tasks(folder, arguments.levels, arguments.rows, arguments.seed)
        # The harness reads its options from nowhere else.
        own_words, sys.argv = sys.argv, ["lm-eval", arguments.action, *arguments.words, "--include_path", folder]
        try:
            cli_evaluate()
        finally:
            sys.argv = own_words
