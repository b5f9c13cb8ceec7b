"""The manual's links lead somewhere, and the game that it builds can be played."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"), CHECKOUT / "hw/kit/README.md"])


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_each_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_game_that_the_manual_builds_passes_its_test(tmp_path):
    manual = (CHECKOUT / "docs/plugins.md").read_text("utf-8")
    *game, test = re.findall(r"```python\n(.*?)```", manual, re.S)
    (tmp_path / "roll_and_stack.py").write_text("\n".join(game))
    (tmp_path / "test_it.py").write_text(test)
    (installed := tmp_path / "roll_and_stack-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: roll-and-stack\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text("[towerkeeper.games]\nroll-and-stack = roll_and_stack:GAME\n")

    # `python -m` puts the current folder on the path, which installs the game.
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, check=True)
