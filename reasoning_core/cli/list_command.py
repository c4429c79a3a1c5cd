from argparse import ArgumentParser, Namespace

from reasoning_core.registry import get_task, list_tasks


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--names", action="store_true", help="print the names alone")


def run(arguments: Namespace) -> None:
    width = max(map(len, list_tasks()))
    for name in list_tasks():
        if arguments.names:
            print(name)
        else:
            spec = get_task(name).spec
            variants = f" Variants: {', '.join(spec.variants)}." if spec.variants else ""
            print(f"{name:{width}}  levels 0-{spec.max_level:<3g} {spec.summary}{variants}")
