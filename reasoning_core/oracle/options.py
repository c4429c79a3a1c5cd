"""The command-line options for the judge and the translator."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from reasoning_core.core.errors import InputError
from reasoning_core.models.cache import CACHE
from reasoning_core.models.model import Model
from reasoning_core.models.options import between, open_model
from reasoning_core.oracle.engine import Engine
from reasoning_core.oracle.judge import Judge
from reasoning_core.oracle.translation import Translator


def add_judge_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("judge and translator").add_argument
    add("--judge-model", metavar="NAME", help="judges steps and translates them into logic (default: --model)")
    add("--judge-base-url", metavar="URL", help="its server (default: --base-url)")
    add("--judge-api-key-env", metavar="NAME", help="the variable with its key; another server gets none by default")
    add("--judge-tokens", type=between(1, 10**6), default=1024, help="of an opinion (default: %(default)s)")
    add("--translation-tokens", type=between(1, 10**6), default=1024, help="of a translation (default: %(default)s)")
    add("--judge-sample", type=between(0.0, 1.0), default=0.1, help="the share of decided steps that measure the judge")
    add("--no-judge", action="store_true", help="leave unchecked steps unchecked")
    add("--no-translation", action="store_true", help="do not have steps translated for Z3")


def open_engine(arguments: Namespace, out: Path, stack: ExitStack, policy: Model | None = None) -> Engine:
    """The engine that the options describe. `policy` is the open model of `--model`, if there is one."""
    name = arguments.judge_model or arguments.model
    if not name:
        if arguments.base_url or arguments.judge_base_url:
            raise InputError("name the server's model with --model")
        return Engine()
    model = policy
    if model is None or arguments.judge_model or arguments.judge_base_url:
        url = arguments.judge_base_url or arguments.base_url
        key = arguments.judge_api_key_env or (arguments.api_key_env if url == arguments.base_url else None)
        identity = f"judge {name}" if policy else None
        model = open_model(arguments, out / CACHE, identity, model=name, base_url=url, api_key_env=key)
        stack.enter_context(model)
    return Engine(
        None if arguments.no_translation else Translator(model, arguments.translation_tokens),
        None if arguments.no_judge else Judge(model, arguments.judge_tokens, arguments.judge_sample),
    )
