import json
import shutil
from dataclasses import replace
from hashlib import sha256
from math import inf

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard
from support import small_recipe

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.publish.build import build
from reasoning_core.publish.cards import cards
from reasoning_core.publish.manifest import read_manifest
from reasoning_core.publish.report import report
from reasoning_core.publish.verify import verify
from reasoning_core.registry import get_task

TRAIN = "data/arithmetics-l0/train-00000-of-00001.parquet"
TEST = "data/arithmetics-l0/test-00000-of-00001.parquet"
RL = "data/rl-arithmetics-l0/train-00000-of-00001.parquet"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("built")
    views = {f"{view}__arithmetics__l0": 12 for view in ("pretrain", "sft", "rl", "dpo", "steps")}
    build(small_recipe(arithmetics__l0=30, **views), out)
    return out


@pytest.fixture
def release(built, tmp_path):
    return shutil.copytree(built, tmp_path / "release")


def forge(release, path, change):
    """Change a shard's rows, and cover the tracks in the manifest and the card."""
    table = pq.read_table(release / path)
    rows = table.to_pylist()
    schema = change(rows) or table.schema
    pq.write_table(pa.Table.from_pylist(rows, schema), release / path)
    manifest, data = json.loads((release / "manifest.json").read_text()), (release / path).read_bytes()
    shard = next(shard for shard in manifest["shards"] if shard["path"] == path)
    shard.update(bytes=len(data), sha256=sha256(data).hexdigest())
    (release / "manifest.json").write_text(json.dumps(manifest))
    (release / "README.md").write_text(cards(read_manifest(release), {})["README.md"])


def faults(release, audit=0):
    return "\n".join(verify(release, audit).faults)


def test_a_sound_release_passes_and_its_cards_record_the_audit(release):
    assert main(["release", "verify", str(release), "--audit", "all", "--workers", "1"]) == 0
    assert main(["release", "verify", str(release), "--audit", "7", "--workers", "1"]) == 0
    assert verify(release, 7).audits["arithmetics"].agrees == 7
    for card in ("README.md", "cards/arithmetics.md"):
        loaded = DatasetCard.load(release / card)
        assert "sympy agreed with 270 rows" in loaded.text and loaded.data.license == "mit"


def test_a_flipped_byte_is_named(release, capsys):
    data = bytearray((release / TRAIN).read_bytes())
    data[100] ^= 1
    (release / TRAIN).write_bytes(data)
    assert main(["release", "verify", str(release)]) == 1
    assert f"{TRAIN} does not match its SHA-256" in capsys.readouterr().out


def test_a_missing_and_a_stray_shard_are_named(release):
    (release / TEST).rename(release / "data/stray.parquet")
    assert faults(release) == f"{TEST} is missing\ndata/stray.parquet is not in the manifest"


@pytest.mark.parametrize("path", [TRAIN, RL])
def test_a_planted_wrong_answer_is_caught(release, path):
    forge(release, path, lambda rows: rows[5].update(answer="123456", trace=None))
    assert "sympy disagrees" in faults(release, inf)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda rows: rows[5].update(answer="123456"), "trace does not end in"),
        (lambda rows: rows[5].update(prompt=rc.generate("arithmetics")["prompt"]), f"{TRAIN} occur again in {TEST}"),
        (lambda rows: rows[5].update(rows[4]), f"{TEST} occur again in {TEST}"),
        (lambda rows: rows[5].update(rc.generate("arithmetics", index=99)), "of the test split"),
        (lambda rows: rows.clear(), "has 0 rows"),
        (lambda rows: pa.schema({"id": pa.string()}), "schema"),
    ],
)
def test_forged_shards_are_caught(release, change, fault):
    forge(release, TEST, change)
    assert fault in faults(release)


def test_an_older_task_version_is_skipped(release, monkeypatch):
    task = get_task("arithmetics")
    monkeypatch.setattr(task, "spec", replace(task.spec, version=task.spec.version + 1))
    result = verify(release, inf)
    assert (result.faults, result.skipped, result.regenerated, result.rows) == ([], ["arithmetics"], 0, 270)
    assert "valid: reduce" in report(release)


def test_a_manifest_cannot_name_files_outside_the_release(release):
    path = release / "manifest.json"
    path.write_text(path.read_text().replace(TRAIN, "../elsewhere.parquet"))
    assert "manifest.json is damaged" in faults(release)


def test_rows_stay_text_in_the_report(release):
    forge(release, TRAIN, lambda rows: rows[0].update(prompt="<script>alert(1)</script>", trace="a <b>\n1 + 1 = 3"))
    page = report(release)
    assert "&lt;script&gt;alert" in page and "a <b>" not in page and "a &lt;b&gt;" in page
    assert all(f'class="{verdict}"' in page for verdict in ("valid", "invalid", "unchecked"))
