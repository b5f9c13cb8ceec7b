"""A plug-in's own picture."""

import dataclasses
from importlib import import_module
from pathlib import Path

import pytest
from playwright.sync_api import expect

from towerkeeper.games import installed_games


@pytest.fixture
def block_tower(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples" / "block-tower")
    game = import_module("block_tower").GAME
    monkeypatch.setitem(installed_games(), "block-tower", game)
    return game


def test_the_block_tower_is_drawn_by_its_own_look(block_tower, serving, screens):
    served = serving()
    served.start("block-tower", "Red", "Blue")
    blocks = screens(served.url).page.locator(".floor .block")
    expect(blocks).to_have_count(54)

    served.sensed("lift")

    expect(blocks).to_have_count(53)


@pytest.mark.parametrize("look", ["oops", "{ tower: () => oops }", "{ prompt: () => oops }"])
def test_a_look_that_fails_gives_way_to_the_plain_one(block_tower, serving, screens, tmp_path, look):
    (tmp_path / "look.js").write_text(f"export const look = {look};")
    installed_games()["block-tower"] = dataclasses.replace(block_tower, page=tmp_path)
    served = serving()
    served.start("block-tower", "Red", "Blue")

    phone = screens(served.url)

    expect(phone.prompt).to_have_text("Take a block from below.")
    expect(phone.page.locator(".floor rect")).to_have_count(54)
    assert "oops" in phone.errors.pop()
