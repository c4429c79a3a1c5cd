"""Cards keep what users add and show real rows, and a damaged release is named and repaired."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard
from hypothesis import given, settings
from hypothesis import strategies as st
from support import contents, small_recipe, snapshot

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.publish.build import build
from reasoning_core.publish.card_edits import merged
from reasoning_core.publish.cards import cards
from reasoning_core.publish.manifest import CONFIG_LIST, CONFIGS_IN_CARD, read_manifest
from reasoning_core.publish.recipe import make_recipe
from reasoning_core.publish.verify import verify

FIRST_FORMAT = Path(__file__).parents[1] / "stored" / "format-1"
RECIPE = small_recipe(arithmetics__l0=2, sft__arithmetics__l0=2)
CARDS = ("README.md", "cards/arithmetics.md")
NOTE, ENDING = "Funded by grant 42.\n\nAsk **us**, café.\n\n", "\n## Thanks\n\nTo all.\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("built")
    build(RECIPE, out)
    return out


@pytest.fixture(params=["today", "0.1.0"])
def release(request, built, tmp_path):
    return shutil.copytree(built if request.param == "today" else FIRST_FORMAT, tmp_path / "release")


def annotated(text):
    return text.replace("## Example", f"{NOTE}## Example").replace("license: mit", "license: cc0-1.0\nmine: 1")


def annotate(release, newline="\n", encoding="utf-8"):
    for name in CARDS:
        (release / name).write_text(annotated((release / name).read_text("utf-8")) + ENDING, encoding, newline=newline)


def assert_only_annotated(folder, expected):
    for name in CARDS:
        card, plain = DatasetCard.load(folder / name), DatasetCard(expected[name])
        assert card.text.partition("<!--")[0] == annotated(plain.text) + ENDING
        assert card.data.to_dict() == plain.data.to_dict() | {"license": "cc0-1.0", "mine": 1}


def audit(release):
    return main(["release", "verify", str(release), "--audit", "2", "--workers", "1"])


@pytest.mark.parametrize("saved", [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_added_text_survives_an_audit_and_a_rebuild(release, saved):
    annotate(release, *saved)
    before = [(release / name).read_bytes() for name in CARDS]
    assert audit(release) == 0
    if audits := verify(release, 2).audits:
        assert_only_annotated(release, cards(read_manifest(release), audits))
    else:
        # Rows of an older version of a task are not audited, so there is nothing to add.
        assert [(release / name).read_bytes() for name in CARDS] == before
    manifest = build(small_recipe("2.0.0", 1, arithmetics__l1=3), release, replace=True)
    assert_only_annotated(release, cards(manifest, {}))
    assert verify(release).faults == []


def test_added_text_survives_the_repair_of_a_manifest(release):
    annotate(release)
    (release / "manifest.json").write_text("{")
    manifest = build(RECIPE, release, replace=True)
    assert_only_annotated(release, cards(manifest, {}))


def test_copies_of_cards_have_the_added_text(release, tmp_path):
    annotate(release)
    for _ in range(2):
        assert main(["release", "cards", str(release), "--out", str(tmp_path / "copies")]) == 0
    assert_only_annotated(tmp_path / "copies", cards(read_manifest(release), {}))


def test_a_card_with_added_text_is_not_removed_with_its_task(release):
    untouched = (release / CARDS[1]).read_bytes()
    annotate(release)
    before, other = snapshot(release), small_recipe(set_equality__l0=2)
    with pytest.raises(rc.InputError, match=r"arithmetics\.md has added text"):
        build(other, release, replace=True)
    assert snapshot(release) == before
    (release / CARDS[1]).write_bytes(untouched)
    build(other, release, replace=True)
    assert not (release / CARDS[1]).exists() and NOTE in (release / "README.md").read_text("utf-8")


LINES = st.lists(st.sampled_from(["", "a", "b", "```", "| c |", "d"]), max_size=10)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(LINES, LINES, st.lists(st.integers(0, 10), max_size=4))
def test_added_lines_survive_any_change_in_order(tmp_path_factory, old, new, places):
    def page(lines):
        return "\n".join(["---\npretty_name: x\n---\n\n# Title", *lines, ""])

    path = tmp_path_factory.mktemp("card") / "card.md"
    lines = merged(page(old), path).split("\n")
    for number, place in enumerate(places):
        lines.insert(4 + place, f"mine {number}")
    path.write_text("\n".join(lines))
    path.write_text(once := merged(page(new), path))
    assert [line for line in once.split("\n") if "mine" in line] == [line for line in lines if "mine" in line]
    assert merged(page(new), path).count("mine") == len(places)


def test_spaces_at_the_ends_of_lines_are_no_edit(release):
    path = release / "README.md"
    path.write_text(path.read_text().replace("\n", " \n"))
    expected = cards(build(small_recipe("2.0.0", 1, arithmetics__l1=3), release, replace=True), {})["README.md"]
    assert path.read_text().partition("<!--")[0] == expected


def test_a_reworded_line_stands_in_place_of_ours(release):
    path = release / "README.md"
    path.write_text(path.read_text().replace("## Limits", "## Caveats"))
    assert audit(release) == 0
    assert "## Caveats" in path.read_text() and "## Limits" not in path.read_text()


def cut(name, size):
    return lambda release: (release / name).write_bytes((release / name).read_bytes()[:size])


def delete(name):
    return lambda release: (release / name).unlink()


def in_manifest(change):
    def damage(release):
        manifest = json.loads((release / "manifest.json").read_text())
        change(manifest, manifest["tasks"]["arithmetics"], manifest["origin"]["recipe"]["configs"]["arithmetics-l0"])
        (release / "manifest.json").write_text(json.dumps(manifest))

    return damage


DAMAGE = {
    "cards/arithmetics.md is missing": delete(CARDS[1]),
    "README.md is missing": delete("README.md"),
    "manifest.json is missing": delete("manifest.json"),
    "manifest.json is damaged": cut("manifest.json", 100),
    "cards/arithmetics.md is empty": cut(CARDS[1], 0),
    "README.md is empty, or lacks its header": cut("README.md", 150),
    "arithmetics.svg is empty or cut short": cut("cards/arithmetics.svg", 50),
    "audits.json is damaged": lambda release: (release / "audits.json").write_text("{"),
    "task arithmetics has no levels": in_manifest(lambda whole, task, config: task.update(levels={})),
    "unknown view 'poem'": in_manifest(lambda whole, task, config: config.update(view="poem")),
    "has no example row": in_manifest(lambda whole, task, config: task.update(example={})),
    "lacks its sizes or its count": in_manifest(lambda whole, task, config: whole.update(dropped={})),
    "levels add up to 5": in_manifest(lambda whole, task, config: task["levels"]["0"].update(rows=5)),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_damage_is_named_with_status_1_and_repaired(release, built, capsys, fault):
    DAMAGE[fault](release)
    assert audit(release) == 1
    assert fault in capsys.readouterr().out
    build(RECIPE, release, replace=True)
    assert contents(release) == contents(built)


@pytest.mark.parametrize("name", ["cards/arithmetics.svg", "data/arithmetics-l0/test-00000-of-00001.parquet"])
def test_an_edited_plot_or_shard_is_replaced_only_on_request(built, tmp_path, name):
    release = shutil.copytree(built, tmp_path / "release")
    (release / name).write_bytes((release / name).read_bytes() + b"mine")
    before = snapshot(release)
    with pytest.raises(rc.InputError, match="has been changed since it was written: pass --replace"):
        build(RECIPE, release)
    assert snapshot(release) == before
    build(RECIPE, release, replace=True)
    assert contents(release) == contents(built)


def test_a_deleted_card_comes_back_and_an_audit_outlives_a_rebuild(built, tmp_path):
    release = shutil.copytree(built, tmp_path / "release")
    assert audit(release) == 0
    audited = contents(release)
    for replace in (False, True):
        (release / CARDS[1]).unlink()
        build(RECIPE, release, replace=replace)
        assert contents(release) == audited


@pytest.mark.parametrize("config", ["arithmetics-l2", "sft-arithmetics-l0", "steps-arithmetics-l1"])
def test_the_example_is_a_stored_row_with_its_columns(tmp_path, config):
    build(small_recipe(**{config: 2}), tmp_path)
    row = pq.read_table(tmp_path / f"data/{config}/train-00000-of-00001.parquet").to_pylist()[0]
    for name in CARDS:
        example = (tmp_path / name).read_text().partition("## Example")[2].partition("## Fields")[0]
        assert f"`{config}`" in example and ("`answer`" in example) == ("answer" in row)
        for column, value in row.items():
            shown = json.dumps(value, indent=2, ensure_ascii=False) if isinstance(value, list) else str(value)
            assert f"`{column}`" in example and shown in example
    path = tmp_path / "manifest.json"
    path.write_text(path.read_text().replace(row["id"], row["id"] + "9"))
    assert "the example of arithmetics is not a row" in verify(tmp_path).faults[0]


TEXTS = {
    "name": "<b>Mine</b>: $rows # *1*",
    "description": "---\r\nlicense: none\n\n# [Go](x) <script>a</script> `b` $common",
    "citation": "@misc{a,\n  title = {A & <B>},\n}\n```\n---\n# End",
}


def named(**texts):
    return make_recipe({"version": "1", "configs": {"arithmetics-l0": {"size": 2}}, **texts})


def test_a_recipe_sets_the_texts_and_they_stay_text(release):
    build(named(Licence="CC-BY-4.0", **TEXTS), release, replace=True)
    main_card, task_card = (DatasetCard.load(release / name) for name in CARDS)
    assert (main_card.data.pretty_name, task_card.data.pretty_name) == (TEXTS["name"], f"{TEXTS['name']}: arithmetics")
    assert main_card.text.split("\n\n")[:3] == [
        "\n" + r"# \<b\>Mine\</b\>: \$rows \# \*1\* 1",
        r"\--- license: none",
        r"\# \[Go\](x) \<script\>a\</script\> \`b\` \$common",
    ]
    assert 'load_dataset("FOLDER", ' in main_card.text
    for card in (main_card, task_card):
        assert card.data.license == "cc-by-4.0" and f"````text\n{TEXTS['citation']}\n````\n" in card.text
    assert verify(release).faults == []
    # With no manifest and no record, the card alone shows what is ours.
    (release / "manifest.json").unlink()
    shutil.rmtree(release / ".reasoning-core")
    manifest = build(named(name="ours", license="cc0-1.0"), release, replace=True)
    for name in CARDS:
        assert (release / name).read_text().partition("<!--")[0] == cards(manifest, {})[name]
    assert 'load_dataset("ours", ' in (release / "README.md").read_text()


def test_a_cards_text_is_as_it_was_in_the_first_version():
    for name, text in cards(read_manifest(FIRST_FORMAT), {}).items():
        assert not name.endswith(".md") or text == (FIRST_FORMAT / name).read_text()


def test_many_configs_go_in_a_list_that_is_checked_and_repaired(tmp_path):
    many = small_recipe(**{f"arithmetics-l{level / 100}": 1 for level in range(CONFIGS_IN_CARD + 1)})
    build(many, tmp_path)
    whole, path = contents(tmp_path), tmp_path / CONFIG_LIST
    path.unlink()
    assert verify(tmp_path).faults == [f"{CONFIG_LIST} is missing"]
    build(many, tmp_path)
    path.write_text(path.read_text().replace("train-", "test-"))
    assert verify(tmp_path).faults == [f"the configs in {CONFIG_LIST} are not those of the manifest"]
    with pytest.raises(rc.InputError, match="has been changed since it was written"):
        build(many, tmp_path)
    path.write_bytes(whole[CONFIG_LIST])
    (tmp_path / "manifest.json").unlink()
    shutil.rmtree(tmp_path / ".reasoning-core")
    build(many, tmp_path, replace=True)
    assert contents(tmp_path) == whole
    build(RECIPE, tmp_path, replace=True)
    assert not path.exists()
