"""Audit `code_execution`: a separate CPython runs the prompt's program.

Stored releases are audited too, so a program is run only if it keeps to the subset of Python that we generate.
"""

import ast
import builtins
import json
import re
import sys
import threading

from reasoning_core.audit.children import LineServer
from reasoning_core.audit.phrasebook import Phrasebook

TIME_LIMIT = 20
MAX_SOURCE = 20_000
MAX_OUTPUT = 100_000
MAX_MEMORY = 512 * 2**20

BUILTINS = ("abs", "len", "list", "max", "min", "ord", "print", "range", "sorted", "str", "sum")
METHODS = (
    *("append", "get", "insert", "reverse", "sort", "values"),
    *("count", "find", "join", "replace", "swapcase", "upper"),
)
_NODES = (
    *(ast.Module, ast.FunctionDef, ast.arguments, ast.arg, ast.Return, ast.Assign, ast.AugAssign, ast.Expr),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue),
    *(ast.Constant, ast.Name, ast.Load, ast.Store, ast.List, ast.Tuple, ast.Dict, ast.Subscript, ast.Slice),
    *(ast.Call, ast.Attribute, ast.IfExp, ast.ListComp, ast.comprehension),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.UnaryOp, ast.USub),
    *(ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq, ast.In, ast.NotIn),
)
_PHRASEBOOK = Phrasebook.from_file("code")
_NAME = re.compile(r"[a-z]+")
_INTEGER = re.compile(r"-?[0-9]+")
# Each program gets new globals, and the subset reaches nothing else, so one program cannot affect the next.
# A program that fails or passes a limit ends the child.
_RUNNER = f"""
import builtins, io, json, sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, ({MAX_MEMORY}, {MAX_MEMORY}))

class Output(io.StringIO):
    def write(self, text):
        if self.tell() + len(text) > {MAX_OUTPUT}:
            sys.exit(1)
        return super().write(text)

for line in sys.stdin:
    sys.stdout = Output()
    exec(json.loads(line), {{"__builtins__": {{name: getattr(builtins, name) for name in {BUILTINS}}}}})
    print(json.dumps(sys.stdout.getvalue()), file=sys.__stdout__, flush=True)
"""
_THREAD = threading.local()


def code_execution(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    source, question = reading.one("program").slots["source"], reading.one("asks_output", "asks_value")
    if question.meaning == "asks_output":
        reading.one("reply_with_output")
    else:
        reading.one("reply_with_integer")
        if not _INTEGER.fullmatch(answer):
            return False
        source += f"\nprint({question.slots['name']})"
    return refusal(source) is None and printed_by(source) == answer + "\n"


def refusal(source: str) -> str | None:
    """Why a program is outside the subset, or None if it may be run."""
    if len(source) > MAX_SOURCE or not source.isascii():
        return f"it is not ASCII text of at most {MAX_SOURCE} characters"
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return "it is not Python"
    nodes = list(ast.walk(module))
    functions = {node.name for node in module.body if isinstance(node, ast.FunctionDef)}
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for name in sorted(functions | variables):
        if not _NAME.fullmatch(name) or hasattr(builtins, name):
            return f"it defines {name}"
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        match node:
            case ast.Name(name) if name not in ({*functions, *BUILTINS} if node in called else variables):
                return f"it uses {name}"
            case ast.Attribute(attr=name) if name not in METHODS or node not in called:
                return f"it uses the attribute {name}"
            case ast.Call(function) if not isinstance(function, ast.Name | ast.Attribute):
                return "it calls the result of an expression"
            case ast.FunctionDef(name) if node not in module.body or node.decorator_list:
                return f"{name} is a nested or decorated function"
            case ast.Constant(value) if type(value) not in (int, str):
                return f"it has a constant of type {type(value).__name__}"
            case _ if not isinstance(node, _NODES):
                return f"it uses {type(node).__name__}"
    return None


def printed_by(source: str) -> str | None:
    """What the program prints, or None if it fails."""
    if not hasattr(_THREAD, "python") or not _THREAD.python.is_running():
        _THREAD.python = LineServer([sys.executable, "-I", "-S", "-B", "-c", _RUNNER])
    reply = _THREAD.python.ask(json.dumps(source), TIME_LIMIT)
    return None if reply is None else str(json.loads(reply))
