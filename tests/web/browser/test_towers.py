"""How the tower is drawn with no virtual table, and for a plug-in game."""

import dataclasses

import pytest
from playwright.sync_api import expect

from tests.web.browser.screen import act
from towerkeeper.games import installed_games


def test_on_a_real_rig_there_is_no_virtual_table_and_the_tower_is_drawn_from_the_count(served, screens):
    served.as_real_rig().start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url)

    for move in ("roll", "placed") * 3:
        served.move(move)

    expect(phone.page.locator(".floor .pawn")).to_have_count(3)
    expect(phone.page.locator(".virtual")).to_be_hidden()


@pytest.fixture
def plug_in(monkeypatch):
    tipsy = installed_games()["tipsy-tower"]

    def begin(*seats):
        return tipsy.rules.begin(*seats).but(game="copy")

    rules = dataclasses.replace(tipsy.rules, name="copy", title="A Copy", begin=begin)
    judge = type("CopyJudge", (tipsy.judge,), {"rules": rules})
    monkeypatch.setitem(installed_games(), "copy", dataclasses.replace(tipsy, judge=judge, page=None))


def test_a_plug_in_game_gets_the_plain_look(plug_in, serving, screens):
    served = serving()
    phone = screens(served.url)
    phone.set_up("A Copy", "Red", "Blue")
    phone.start()

    act(served, phone, "Roll")
    act(served, phone, "Place a piece gently")

    expect(phone.piles).to_have_text(["11", "12"])
    expect(phone.page.locator(".tally")).to_have_text("1 on tower")


def test_on_a_real_rig_a_plug_in_games_tower_is_drawn_from_its_height(plug_in, serving, screens):
    served = serving()
    served.as_real_rig().start("copy", "Red", "Blue")
    phone = screens(served.url)

    for move in ("roll", "placed") * 3:
        served.move(move)

    expect(phone.page.locator(".floor .scene")).to_have_accessible_name("The tower, with 3 pieces on it")
