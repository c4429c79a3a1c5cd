"""The auditor's search finds the same least cost as the whole Fast Downward planner."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import pytest

import reasoning_core as rc
from reasoning_core.audit import planning as auditor
from reasoning_core.audit import translator
from reasoning_core.core.errors import Unreadable

ROADS = """
(define (domain roads)
  (:requirements :strips :action-costs)
  (:predicates (at ?town))
  (:functions (toll ?from ?to) (total-cost))
  (:action drive
    :parameters (?from ?to)
    :precondition (at ?from)
    :effect (and (at ?to) (not (at ?from)) (increase (total-cost) (toll ?from ?to)))))
"""
TRIP = """
(define (problem trip) (:domain roads)
  (:objects ash bay cove)
  (:init (at ash) (= (toll ash cove) 10) (= (toll ash bay) 0) (= (toll bay cove) 4) (= (toll bay ash) 0))
  (:goal (at cove))
  (:metric minimize (total-cost)))
"""


def planners_cost(files, folder):
    for name, text in zip(("domain.pddl", "problem.pddl"), files, strict=True):
        (folder / name).write_text(text)
    translate = [sys.executable, "-m", "fast_downward.translate", "domain.pddl", "problem.pddl"]
    subprocess.run(translate, cwd=folder, check=True, capture_output=True)
    planner = Path(find_spec("up_fast_downward").origin).parent / "downward/builds/release/bin/downward"
    with (folder / "output.sas").open() as task:
        search = [planner, "--search", "astar(blind())"]
        done = subprocess.run(search, stdin=task, cwd=folder, check=True, capture_output=True, text=True)
    return int(re.search(r"Plan cost: (\d+)", done.stdout)[1])


@pytest.mark.parametrize("source", ["english", "pddl", "costs"])
@pytest.mark.parametrize("level", [0, 5])
def test_the_search_agrees_with_fast_downward(source, level, tmp_path):
    if source == "costs":
        row = rc.from_pddl(ROADS, TRIP.replace("bay) 0", f"bay) {2 * level}"))
    else:
        row = rc.generate("planning", level, variant=source)
    files = auditor.pddl_files(auditor._PHRASEBOOK.read(row["prompt"]))
    assert auditor._Grounded(*files).least_cost() == planners_cost(files, tmp_path)


def test_a_question_about_length_is_refused_where_the_problem_has_costs():
    row = rc.from_pddl(ROADS, TRIP)
    prompt = row["prompt"].replace("a cheapest plan (one with the least total-cost)", "a shortest plan")
    with pytest.raises(Unreadable, match="measure a plan differently"):
        auditor.planning(prompt, row["answer"])


def cost_with_toll(toll):
    return auditor._Grounded(ROADS, TRIP.replace("cove) 4", f"cove) {toll}")).least_cost()


def test_threads_share_one_translator_which_outlives_them_and_bad_input():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(cost_with_toll, range(8))) == list(range(8))
    child = translator._TRANSLATOR._child
    with pytest.raises(Unreadable, match="cannot read"):
        translator.ground("(define", TRIP)
    assert cost_with_toll(3) == 3
    assert translator._TRANSLATOR._child is child
    child.kill()
    child.wait()
    assert cost_with_toll(5) == 5


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_the_translator_is_never_imported_serves_a_fork_and_ends_with_its_parent():
    program = """
import os, sys
from reasoning_core.audit.planning import _Grounded
def report():
    print(_Grounded(*sys.argv[1:]).least_cost(), "fast_downward" in sys.modules, flush=True)
report()
if os.fork():
    os.wait()
report()
os._exit(0)
"""
    # The translators hold standard error open, so this returns only once they have ended.
    done = subprocess.run([sys.executable, "-c", program, ROADS, TRIP], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("4 False\n" * 3, "")
