import json
import os
import re
import shutil
import subprocess
from html import escape, unescape
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

import msgspec
import pyarrow.parquet as pq
import pytest

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.core.errors import InputError
from reasoning_core.publish.build import build
from reasoning_core.publish.figures import Figures
from reasoning_core.publish.manifest import read_manifest
from reasoning_core.publish.plots import mean_plots, mix_plots
from reasoning_core.publish.recipe import make_recipe
from reasoning_core.publish.report import report
from reasoning_core.publish.samples import Sample, samples_html
from reasoning_core.registry import FAMILIES

OLD_RELEASE = Path(__file__).parents[1] / "stored" / "format-1"
MARKUP = '</title></pre><img src="x">&amp;$title'
LONG_NAME = "sft-" + "long" * 19


def sized(train, **options):
    return {"size": {"train": train, "validation": 1, "test": 1}, **options}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    configs = {
        "pretrain": sized(22, weights={"arithmetics-l0": 3, "set_equality-l1": 1}),
        "sft-arithmetics-l0": sized(4, trace_format="field"),
        LONG_NAME: sized(4, weights={"arithmetics-l0": 1}, shots=1, trace_format="think"),
        "arithmetics-l2": sized(6),
        **{f"{view}-arithmetics-l0": sized(4) for view in ("rl", "dpo", "steps")},
    }
    out = tmp_path_factory.mktemp("release")
    build(make_recipe({"version": "1.0.0", "name": MARKUP, "description": MARKUP, "configs": configs}), out)
    return out


@pytest.fixture(scope="module")
def page(release):
    return parsed(report(release))


def parsed(html):
    """The page's sections, which are also well-formed XML."""
    return ElementTree.fromstring(f"<page>{html[html.index('<section') : html.rindex('</section>')]}</section></page>")


def text(element):
    return "".join(element.itertext())


def blocks(element):
    """The texts as a browser shows them: it drops the line break that opens a `pre`."""
    return [text(block).removeprefix("\n") for block in element.iter("pre")]


def stored(release, config="*"):
    return [row for path in release.glob(f"data/{config}/*.parquet") for row in pq.read_table(path).to_pylist()]


def samples(page, release, config):
    """Each sample of a config, with its stored row."""
    rows = {row["id"]: row for row in stored(release, config)}
    found = [one for one in page.findall(".//*[@class='sample']") if f" of {config} " in text(one[0])]
    assert found
    return [(one, rows[one.findtext("summary/small")]) for one in found]


def table(page, kind):
    rows = page.findall(f".//table[@class='figures {kind}']/tbody/tr")
    return {text(name): {cell.get("data-label"): text(cell) for cell in cells} for name, *cells in rows}


def plotted(svg):
    """The value of each dot, read off the axis, by the label of its row."""
    labels = {float(t.get("y")) - 4: t.text for t in svg.findall("{*}text[@text-anchor='end']")}
    ticks = svg.findall("{*}text[@text-anchor='middle'][@font-weight='normal']")
    (left, low), *_, (right, high) = [(float(t.get("x")), float(t.text.replace("k", "e3"))) for t in ticks]
    return {
        labels[float(dot.get("cy"))]: low + (high - low) * (float(dot.get("cx")) - left) / (right - left)
        for dot in svg.findall("{*}circle")
    }


def test_the_page_opens_with_plots_of_the_stored_rows(release, page):
    plots = {svg.findtext("{*}title"): plotted(svg) for svg in page[0].findall(".//{*}svg")}
    rows = [rc.regenerate(row["id"]) for row in stored(release)]
    levels = {f"level {level}": [row for row in rows if row["level"] == level] for level in range(3)}
    tasks = {task: 100 * mean(row["task"] == task for row in rows) for task in ("arithmetics", "set_equality")}
    views = {"pretrain": 24, "sft": 12, "plain rows": 8, "rl": 6, "dpo": 6, "steps": 6}
    expected = {
        "Mix by task, % of rows": tasks,
        "Mix by view, % of rows": {view: 100 * count / len(rows) for view, count in views.items()},
        "Mix by level, % of rows": {name: 100 * len(own) / len(rows) for name, own in levels.items()},
        "Mean depth": {name: mean(row["depth"] for row in own) for name, own in levels.items()},
        "Mean prompt characters": {name: mean(len(row["prompt"]) for row in own) for name, own in levels.items()},
    }
    assert list(plots) == [*expected, "Mean trace characters"]
    for title, values in expected.items():
        assert plots[title] == pytest.approx(values, rel=0.01)
    order = [element.tag.rpartition("}")[2] for element in page[0].iter()]
    assert order.index("svg") < order.index("table")


def test_a_mean_is_over_rows_and_its_whisker_spans_the_tasks():
    depth, _ = mean_plots([{"10": Figures(rows=3, depth=6), "2": Figures(rows=1)}, {"10": Figures(rows=1, depth=10)}])
    svg = ElementTree.fromstring(depth)
    assert list(plotted(svg).items()) == [("level 2", 0), ("level 10", 4)]
    at = {tick.text: tick.get("x") for tick in svg.findall("{*}text")}
    assert re.findall(r"[ML](\S+)", svg.findall("{*}path")[-1].get("d").replace("L", " L")) == [at["2"], at["10"]]


def test_many_tasks_are_plotted_by_family(release):
    manifest = read_manifest(release)
    tasks = dict.fromkeys([*FAMILIES, "my_plugin"], manifest.tasks["arithmetics"])
    shares = plotted(ElementTree.fromstring(mix_plots(msgspec.structs.replace(manifest, tasks=tasks))[0]))
    assert shares.keys() == {*FAMILIES.values(), "my_plugin"}
    assert shares["graphs"] == pytest.approx(100 * list(FAMILIES.values()).count("graphs") / len(tasks), abs=0.01)


def test_configs_and_tasks_are_listed(release, page):
    configs = table(page, "configs")
    assert configs.keys() == read_manifest(release).origin.recipe.configs.keys()
    assert [configs["pretrain"][heading] for heading in ("view", "train", "test")] == ["pretrain", "22", "1"]
    assert configs["pretrain"]["tasks"] == "arithmetics (75%); set_equality (25%)"
    assert "shots 1" in configs[LONG_NAME]["options"]
    tasks = [row["task"] for row in stored(release)]
    listed = table(page, "tasks")
    assert {task: int(cells["rows"]) for task, cells in listed.items()} == {task: tasks.count(task) for task in tasks}
    assert [link.get("href") for link in page.iter("a")] == [f"#{section.get('id')}" for section in page[1:]]


def test_among_many_configs_those_of_one_task_are_folded(release, monkeypatch):
    monkeypatch.setattr("reasoning_core.publish.report.CONFIGS_IN_CARD", 3)
    overview = parsed(report(release))[0]
    assert table(overview, "configs").keys() - table(overview.find("details"), "configs").keys() == {"pretrain"}
    assert overview.findtext("details/summary") == "6 configs of one task"


def test_texts_and_turns_are_shown_as_stored(release, page):
    for sample, row in samples(page, release, "pretrain"):
        assert blocks(sample) == [row["text"]]
    for sample, row in samples(page, release, LONG_NAME):
        turns = [(turn.get("data-role"), *blocks(turn)) for turn in sample.findall(".//*[@data-role]")]
        assert turns == [(turn["role"], turn["content"]) for turn in row["messages"]] and len(turns) == 4
    for sample, row in samples(page, release, "sft-arithmetics-l0"):
        question, reply = row["messages"]
        assert blocks(sample) == [question["content"], reply["reasoning_content"], reply["content"]]
        assert {verdict.get("class") for verdict in sample.iter("span")} == {"valid"}
    for sample, row in samples(page, release, "rl-arithmetics-l0"):
        assert blocks(sample) == [row["prompt"][0]["content"], row["answer"], row["instance"]]
    for sample, row in samples(page, release, "arithmetics-l2"):
        assert blocks(sample) == [row[column] for column in ("prompt", "trace", "answer", "instance")]
        assert [step.text for step in sample.iter("code")] == row["trace"].split("\n")


def test_a_preference_pair_is_marked_where_it_parts(release):
    for sample, row in samples(parsed(report(release, 100)), release, "dpo-arithmetics-l0"):
        for column, verdict in (("chosen", "valid"), ("rejected", "invalid")):
            shown, reply = sample.find(f".//*[@data-column='{column}']"), row[column][0]["content"]
            assert blocks(shown) == [reply]
            assert shown.findtext(".//mark") == reply.split("\n")[-1]
            assert shown.find("span").get("class") == verdict


def test_each_step_has_its_label(release):
    found = samples(parsed(report(release, 100)), release, "steps-arithmetics-l0")
    for sample, row in found:
        shown = [(step.text, label.text) for step, label in sample.iter("li")]
        assert shown == list(zip(row["completions"], map(str, row["labels"]), strict=True))
    assert not all(row["labels"][-1] for _, row in found)


@pytest.mark.parametrize(("count", "at_level_0", "at_level_2"), [(1, 6, 1), (3, 6, 3), (8, 8, 8)])
def test_every_config_gives_a_sample_and_train_rows_come_first(release, count, at_level_0, at_level_2):
    task = parsed(report(release, count)).find("*[@id='task-arithmetics']")
    ids = [[one.findtext("summary/small") for one in task.findall(f"*[@data-level='{level}']")] for level in (0, 2)]
    assert list(map(len, ids)) == [at_level_0, at_level_2]
    assert all(":train:" in row_id for row_id in ids[0] + ids[1][:6])


def test_a_row_that_is_no_longer_generated_gets_no_other_rows_verdicts(release, monkeypatch):
    monkeypatch.setattr("reasoning_core.mixing.views._closing", lambda answer: f"So: {answer}")
    for sample, row in samples(parsed(report(release)), release, "sft-arithmetics-l0"):
        assert blocks(sample)[-1] == row["messages"][-1]["content"] and sample.find(".//li") is None


@pytest.mark.parametrize("view", [None, "pretrain", "sft", "rl", "dpo", "steps"])
def test_every_column_stays_text(view):
    given = f"\n{MARKUP}"
    turns = [dict.fromkeys(("role", "content", "thinking"), given)]
    row = dict.fromkeys(("id", "text", "trace", "answer", "instance"), given)
    row |= dict.fromkeys(("messages", "chosen", "rejected"), turns)
    row |= {"level": 0, "prompt": turns if view in ("rl", "dpo") else given, "completions": [given], "labels": [True]}
    html = samples_html([Sample(given, view, row, None)])
    assert "<img" not in html and set(blocks(ElementTree.fromstring(f"<all>{html}</all>"))) == {given}


def test_the_page_asks_for_nothing_else_and_the_recipes_text_stays_text(release, page):
    html = report(release)
    assert (page.findtext(".//h1"), page.findtext(".//p")) == (f"{MARKUP} 1.0.0", MARKUP)
    assert "<img" not in html and html.count("<script") == 1 and "default-src 'none'" in html
    assert not re.search(r'\b(src="|href="[^#]|url\(|@import)', html)


def test_a_named_releases_report_is_written_again(release, tmp_path):
    command = ["release", "report", str(release), "--out", str(tmp_path / "page.html")]
    assert [main(command), main(command)] == [0, 0]


def test_a_damaged_shard_is_named(release, tmp_path):
    copy = shutil.copytree(release, tmp_path / "copy")
    next(copy.glob("data/pretrain/train-*")).write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"train-00000-of-00001\.parquet is missing or damaged"):
        report(copy)


def test_a_release_of_0_1_0_has_plots_configs_and_samples():
    page = parsed(report(OLD_RELEASE))
    assert len(page[0].findall(".//{*}svg")) == 6
    assert table(page, "configs")["sft-arithmetics-l0"]["weights"] == "sft-arithmetics-l0 = 1"
    for sample, row in samples(page, OLD_RELEASE, "sft-arithmetics-l0"):
        assert blocks(sample) == [turn["content"] for turn in row["messages"]]
    for sample, _ in samples(page, OLD_RELEASE, "arithmetics-l0"):
        assert {verdict.get("class") for verdict in sample.iter("span")} == {"valid"}


# Frames give the page exact widths, which a browser's smallest window does not. Each section is shown with all open.
MEASURE = """<script>onload = () => { document.body.textContent = JSON.stringify(Array.from(frames, frame => {
  const page = frame.document;
  for (const folded of page.querySelectorAll("details")) folded.open = true;
  for (const section of page.querySelectorAll("section")) section.style.display = "block";
  return [frame.innerWidth, page.documentElement.scrollWidth - page.documentElement.clientWidth];
})); };</script>"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_a_browser_needs_no_sideways_scroll(release, tmp_path):
    widths, source = (1200, 980, 380), escape(report(release))
    frames = "".join(f'<iframe width="{width}" height="800" srcdoc="{source}"></iframe>' for width in widths)
    (tmp_path / "frames.html").write_text(f"<!doctype html><meta charset=utf-8>{frames}{MEASURE}", "utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", tmp_path / "frames.html"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    assert json.loads(unescape(re.search("<body>(.*)</body>", shown)[1])) == [[width, 0] for width in widths]
