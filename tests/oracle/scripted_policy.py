"""A policy for `LoopbackModel` that follows the solver's proof, and errs at a known rate.

It always gives the right answer, and as a judge it approves everything. A slip is marked in its revision.
"""

import json

from msgspec.structs import replace

from reasoning_core.core.rng import Rng
from reasoning_core.oracle import judge, prompts, translation
from reasoning_core.oracle.conversion import solver_steps
from reasoning_core.oracle.format import closing, print_reply

SLIP = "This one is a slip."


def write_questions(path, count):
    """Questions in rule English, each with a proof of three steps."""
    with path.open("w") as file:
        for number in range(count):
            a, b, c, d = (f"{letter}{chr(97 + number % 26)}{chr(97 + number // 26)}ock" for letter in "bdfg")
            true = number % 2 == 0
            context = f"Every {b} is a {c}. Max is a {a}. Every {d} is shy. Every {c} is red. Every {a} is a {b}."
            asked = f"Is the following statement true or false? Max is {'' if true else 'not '}red."
            record = {"context": context, "question": asked, "options": ["True", "False"], "answer": "BA"[true]}
            print(json.dumps({"id": number, **record}), file=file)
    return str(path)


def _slip(step, rng):
    changes = [
        {"reasoning_result": step.reasoning_result.replace(" is ", " is not ")},
        {"facts": ("Max is a dragon.",)},
        {"rule": "If something is red then it is shy."},
        {"facts": ()},
    ]
    return replace(step, revision=SLIP, **rng.choice(changes))


class ScriptedPolicy:
    def __init__(self, questions, rate):
        self._proofs = {question.prompt: (solver_steps(question), question.answer) for question in questions}
        self._rate = rate
        self.whole_replies = []

    def __call__(self, body):
        system, *turns = (message["content"] for message in body["messages"])
        if system == judge.INSTRUCTIONS:
            return "Yes"
        if system == translation.INSTRUCTIONS:
            return "none"
        start = max(place for place, text in enumerate(turns) if text in self._proofs)
        rng = Rng(f"{body['seed']}:{turns[start:]}")
        proof, answer = self._proofs[turns[start]]
        steps = [_slip(step, rng) if rng.chance(self._rate) else step for step in proof]
        if prompts.STEPWISE in system:
            done = turns[start:].count(prompts.NEXT)
            return str(steps[done]) if done < len(steps) else closing(answer)
        if body["temperature"]:
            self.whole_replies.append(print_reply(steps, answer))
        return print_reply(steps, answer)
