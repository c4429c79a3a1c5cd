"""What several test modules share."""

import os
import re
import subprocess
import sys


class WordTokenizer:
    def encode(self, text):
        return text.split()


def python(*arguments, cwd=None, **environment):
    """The standard output of a new interpreter."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def blocks(page, language):
    """The code in a Markdown page's fences of one language."""
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def contents(folder):
    """Every file of a folder, by relative path, but for the record of who wrote them."""
    paths = [path for path in folder.rglob("*") if path.is_file() and path.parent.name != ".reasoning-core"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def snapshot(folder):
    """Every file and folder in a folder, with what would show that it was touched."""
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def small_recipe(version="1.0.0", seed=0, **configs):
    from reasoning_core.publish.recipe import make_recipe

    configs = {name.replace("__", "-"): {"size": size} for name, size in configs.items()}
    return make_recipe({"version": version, "seed": seed, "configs": configs or {"arithmetics-l0": {"size": 250}}})
