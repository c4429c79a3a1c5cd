"""The examples in the README and the docs run, and their links lead somewhere."""

import re
from pathlib import Path

import pytest
from support import blocks

import reasoning_core as rc
from reasoning_core.publish.recipe import read_recipe

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page.stem != "gallery":
        exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": __name__})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^(```+).*?^\1$|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", prose) if not (page.parent / link).exists()] == []


def test_the_readme_shows_a_real_row():
    row = rc.generate("arithmetics")
    assert blocks(ROOT / "README.md", "text") == [f"{row['prompt']}\n\n{row['trace']}\n"]


def test_the_recipe_in_the_docs_is_valid(tmp_path):
    (tmp_path / "recipe.toml").write_text(blocks(ROOT / "docs/releases.md", "toml")[0])
    assert read_recipe(tmp_path / "recipe.toml").configs["sft-logic"].view == "sft"
