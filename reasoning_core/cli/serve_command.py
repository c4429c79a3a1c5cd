import socket
from argparse import ArgumentParser, Namespace

from reasoning_core.cli import options
from reasoning_core.core.errors import InputError, needs_extra
from reasoning_core.integrations.rewards import Scorer

LAST_PORT = 65_535


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("configs", nargs="*", metavar="CONFIG", help="such as planning-l3 (default: rl)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
    parser.add_argument("--port", type=options.natural, default=8000, help="default: 8000; 0 takes a free one")
    parser.add_argument("--split", default="train", help="train (default), validation or test")
    options.add_seed(parser)
    parser.add_argument("--partial", action="store_true", help="give partial credit")
    parser.add_argument("--process", type=float, default=0, help="the share of the reward that is for the work")
    parser.add_argument("--thinking-opened", action="store_true", help="the chat template opens the thinking")
    parser.add_argument("--target", type=float, help="follow a curriculum that keeps to this success rate")
    parser.add_argument("--connections", type=options.positive, default=256, help="the most at once (default: 256)")


def run(arguments: Namespace) -> None:
    score = Scorer(arguments.partial, arguments.process, arguments.thinking_opened)
    if arguments.port > LAST_PORT:
        raise InputError(f"a port is at most {LAST_PORT}")
    with needs_extra("openenv"):
        import uvicorn

        from reasoning_core.integrations.openenv import Problems, application

    problems = Problems(arguments.configs or "rl", arguments.target, arguments.seed, arguments.split)
    server = uvicorn.Server(uvicorn.Config(application(problems, score, arguments.connections), log_level="warning"))
    try:
        listener = socket.create_server((arguments.host, arguments.port))
    except OSError as error:
        raise InputError(f"cannot listen on {arguments.host}:{arguments.port}: {error.strerror}") from None
    with listener:
        print("http://{}:{}".format(*listener.getsockname()), flush=True)
        server.run([listener])
