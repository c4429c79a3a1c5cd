"""Rows and characters per CPU-second for each task and level, with traces on, beside the peers in the same run."""

import argparse
import json
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, harmonic_mean
from time import process_time

import reasoning_core as rc
from reasoning_core.core.plots import Mark, Panel, dot_plot

PAPER_RELEASE = "0.2.1"
GOAL = 2


def time_ours(task, level, seed, seconds):
    rc.generate(task, level, seed + 1)
    rows = characters = depth = 0
    started = process_time()
    while (spent := process_time() - started) < seconds or rows < 24:
        rows += 1
        row = rc.generate(task, level, seed, index=rows)
        characters += len(row["prompt"]) + len(row["trace"]) + len(row["answer"])
        depth += row["depth"]
    return {"rows_per_s": rows / spent, "chars_per_s": characters / spent, "depth": depth / rows}


def time_peers(program, task, level, seconds):
    """The rate of each peer that has this task and can run it."""
    command = [program, "--seconds", str(seconds), "--levels", str(level), task]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return {result["peer"]: result["rows_per_s"] for result in map(json.loads, lines) if result.get("rows_per_s")}


def paper_rate(result):
    return next((rate for peer, rate in result["peers"].items() if peer.endswith(PAPER_RELEASE)), None)


def table_line(result):
    ours, fastest, paper = result["rows_per_s"], max(result["peers"].values(), default=None), paper_rate(result)
    cells = [f"`{result['task']}`", result["level"], f"{ours:,.0f}", f"{result['chars_per_s'] / 1e6:.1f}"]
    cells += [f"{result['depth']:.1f}", *(f"{ours / rate:,.1f}x" if rate else "" for rate in (fastest, paper))]
    return f"| {' | '.join(map(str, cells))} |"


def summary(results):
    ratios = defaultdict(list)
    for result in results:
        if result["peers"]:
            ratios[result["level"]].append(result["rows_per_s"] / max(result["peers"].values()))
    for level, values in ratios.items():
        mean = geometric_mean(values)
        yield f"Level {level}: {mean:.1f}x the fastest peer in geometric mean, and at least {min(values):.1f}x."
    shared = [result for result in results if result["level"] == 0 and paper_rate(result)]
    if shared:
        ratio = harmonic_mean([result["rows_per_s"] for result in shared]) / harmonic_mean([*map(paper_rate, shared)])
        yield f"An even level-0 mix of the {len(shared)} tasks that {PAPER_RELEASE} runs: {ratio:,.0f}x that release."


def plot(results):
    ratios = defaultdict(dict)
    for result in results:
        if result["peers"]:
            ratios[result["level"]][result["task"]] = result["rows_per_s"] / max(result["peers"].values())
    every_ratio = [ratio for by_task in ratios.values() for ratio in by_task.values()]
    panels = []
    for level, by_task in ratios.items():
        marks = {task: [Mark(ratio)] for task, ratio in by_task.items()}
        panels.append(Panel(f"level {level}", marks, covers=every_ratio, logarithmic=True, goal=GOAL))
    tasks = list(dict.fromkeys(result["task"] for result in results if result["peers"]))
    return dot_plot(f"Speed as a multiple of the fastest peer; the line is {GOAL}x", tasks, panels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=rc.list_tasks())
    parser.add_argument("--levels", default="0,3,5")
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--peers", metavar="PROGRAM", help="a program that times the peers; see docs/performance.md")
    parser.add_argument("--no-peers", action="store_const", const=None, dest="peers")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    arguments = parser.parse_args()
    if arguments.plot and arguments.plot.suffix.lower() != ".svg":
        parser.error("--plot writes SVG: give a name that ends in .svg")
    print("| task | level | rows/s | M chars/s | mean depth | fastest peer | paper's release |\n|---|" + "--:|" * 6)
    results = []
    for task in arguments.tasks:
        for level in map(int, arguments.levels.split(",")):
            peers = time_peers(arguments.peers, task, level, arguments.seconds) if arguments.peers else {}
            ours = time_ours(task, level, arguments.seed, arguments.seconds)
            results.append({"task": task, "level": level, "peers": peers, **ours})
            print(table_line(results[-1]), flush=True)
    print("", *summary(results), sep="\n")
    if arguments.plot:
        arguments.plot.write_text(plot(results), encoding="utf-8")


if __name__ == "__main__":
    main()
