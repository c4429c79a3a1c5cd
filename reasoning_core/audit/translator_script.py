"""A program that grounds PDDL with Fast Downward's translator. That is under the GPL, so run this and never import it.

Each line of input is a JSON list of a domain and a problem. Each line of output is the JSON of a
`translator.Grounding`, or an object with an `error`.
"""

import io
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import redirect_stdout
from queue import SimpleQueue
from threading import Thread
from typing import Any


def ground(domain: str, problem: str) -> dict[str, Any]:
    from fast_downward.translate import instantiate, normalize, options
    from fast_downward.translate.pddl_parser import lisp_parser, parse_error, parsing_functions

    # A plan that need not be shortest may hold actions that change nothing. The two files are never opened.
    options.set_options(["domain", "problem", "--keep-no-ops"])
    try:
        files = [lisp_parser.parse_nested_list(text.splitlines()) for text in (domain, problem)]
        task = parsing_functions.parse_task(*files)
        normalize.normalize(task)
    except (parse_error.ParseError, SystemExit) as error:
        return {"error": f"Fast Downward cannot read the problem: {error}"}
    _, fluents, actions, goal, axioms, _ = instantiate.explore(task)
    if axioms or any(condition for one in actions for condition, _ in one.add_effects + one.del_effects):
        return {"error": "the problem is not STRIPS"}
    numbers: dict[Any, int] = defaultdict(lambda: len(numbers))

    def numbered(facts: Iterable[Any]) -> list[int]:
        return [numbers[fact] for fact in facts]

    def condition(literals: list[Any]) -> dict[str, list[int]]:
        return {
            "true": numbered(literal for literal in literals if not literal.negated),
            "false": numbered(literal.positive() for literal in literals if literal.negated),
        }

    return {
        "has_costs": bool(task.use_min_cost_metric),
        "start": numbered(fact for fact in task.init if fact in fluents),
        "goal": None if goal is None else condition(goal),
        "actions": [
            {
                "words": action.name.strip("()").split(),
                "needs": condition(action.precondition),
                "adds": numbered(fact for _, fact in action.add_effects),
                "deletes": numbered(fact for _, fact in action.del_effects),
                "cost": action.cost,
            }
            for action in actions
        ],
    }


def _read_requests(requests: SimpleQueue[bytes]) -> None:
    """The input ends when the parent does, and then so does this process, even in the middle of a problem."""
    for line in open(sys.stdin.fileno(), "rb"):  # noqa: SIM115
        requests.put(line)
    os._exit(0)


def main() -> None:
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_read_requests, args=(requests,), daemon=True).start()
    while True:
        # The translator reports its progress on standard output.
        with redirect_stdout(io.StringIO()):
            reply = ground(*json.loads(requests.get()))
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
