"""Retakes the page's screenshots, on the virtual table: `.venv/bin/python -m docs.img.page`.

With a folder as its argument it saves every view there instead, on a phone and on a TV, to be looked over.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.web.browser.screen import CHROMIUM_ARGS, PHONE, TV, Screen
from tests.web.served import Served

FOUR = ("Red", "Blue", "Green", "Yellow")
ANIMALS = "Aardvark Badger Capybara Dromedary Echidna Flamingo Gazelle Hedgehog Iguana Jackal Koala Lemur"
TWELVE = [f"{animal} with a very long name, from the far end" for animal in ANIMALS.split()]
GAP = 24

Tour = Iterator[str]
"""Sets the scene, and yields its name when it is ready to be taken."""


def tipsy(served: Served, screen: Screen) -> Tour:
    screen.set_up("Tipsy Tower", *FOUR)
    yield "set-up"
    served.start("tipsy-tower", *FOUR, seed=3)
    for _ in range(9):
        served.sensed("place", ring=served.move("roll")["face"])
    served.move("roll")
    yield "tipsy"
    screen.tap("Players")
    yield "players"
    screen.tap("Close")
    served.sensed("knock", count=3)
    screen.has_shown("Timber!")
    yield "fall"
    expect(screen.page.locator(".effect")).to_be_empty()
    yield "after-fall"
    screen.tap("Replay")
    yield "replay"
    screen.tap("Close")
    screen.go("Rig")
    yield "rig"
    screen.go("Play")
    served.start("tipsy-tower", *TWELVE)
    for _ in range(12):
        served.sensed("place", ring=served.move("roll")["face"])
    yield "tipsy-twelve"
    served.sensed("place", ring=served.move("roll")["face"])
    served.until(lambda: served.state["over"])
    yield "won"


def teeter(served: Served, screen: Screen) -> Tour:
    served.start("teeter-tower", *FOUR[:3], difficulty="normal")
    for dice in (3, 2, 4, 2, 3):
        served.sensed("place", piece="tile")
        served.sensed("place", piece="die", count=dice)
        served.move("pass")
    yield "teeter"
    for button in ("Does it fit?", "3", "red"):
        screen.tap(button)
    yield "fit"
    screen.tap("Close")
    served.act("drop")
    served.until(lambda: served.state["question"])
    yield "question"
    screen.tap("Yes")
    served.until(lambda: served.state["over"])
    yield "lost"


def power(served: Served, screen: Screen) -> Tour:
    served.start("tower-of-power", *FOUR, soft=True)
    for _ in range(5):
        served.move("roll", face=6)
        served.sensed("place")
    served.move("roll", face=4)
    yield "power"
    served.move("leave", player="Green")
    served.move("roll", face=6)
    served.sensed("place")
    served.move("roll", face=6)
    yield "naming"
    served.start("tower-of-power", *TWELVE, die="box")
    yield "sixes"
    screen.tap("Mischief…")
    yield "mischief"
    screen.tap("Close")
    served.reach_race(*TWELVE)
    served.move("drinking")
    for seat, face in ((4, 6), (2, 3), (7, 5), (9, 6), (5, 1)):
        served.move("roll", player=TWELVE[seat], face=face)
    yield "race-twelve"
    screen.page.get_by_label("Whose phone is this?").select_option(TWELVE[0])
    served.move("raced", loser=TWELVE[0])
    yield "race-lost"
    served.reach_race(*FOUR)
    served.move("drinking")
    for name, face in (("Red", 6), ("Green", 2), ("Yellow", 5)):
        served.move("roll", player=name, face=face)
    screen.page.get_by_label("Whose phone is this?").select_option("Green")
    yield "race"
    screen.tap("Skip the race")
    yield "skip"
    screen.tap("Close")


def backstage(served: Served, screen: Screen) -> Tour:
    screen.go("History")
    expect(screen.page.get_by_text("Latest games")).to_be_visible()
    yield "history"
    screen.go("Rig")
    screen.tap("Start calibrating")
    screen.tap("Measure")
    expect(screen.page.get_by_label("How much")).to_be_visible()
    yield "calibration"


def take(sizes: dict[str, dict[str, int]], whole: bool) -> dict[str, Image.Image]:
    """One page plays the evening, and is resized for each picture."""
    pictures = {}
    with TemporaryDirectory() as folder, closing(Served(Path(folder))) as served, sync_playwright() as play:
        browser = play.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_ARGS)
        page = browser.new_page(viewport=PHONE, reduced_motion="reduce")
        screen = Screen(page, served.open().url)
        for tour in (tipsy, teeter, power, backstage):
            for scene in tour(served, screen):
                page.wait_for_timeout(300)
                for device, size in sizes.items():
                    page.set_viewport_size(size)
                    page.evaluate("scrollTo(0, 0)")
                    pictures[f"{device}-{scene}"] = Image.open(BytesIO(page.screenshot(full_page=whole)))
                page.set_viewport_size(PHONE)
        if screen.errors:
            raise SystemExit("\n".join(screen.errors))
    return pictures


def shut_out() -> Image.Image:
    with (
        TemporaryDirectory() as folder,
        closing(Served(Path(folder), keyed=True)) as served,
        sync_playwright() as play,
    ):
        browser = play.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_ARGS)
        page = browser.new_page(viewport=TV)
        page.goto(served.open().url)
        return Image.open(BytesIO(page.screenshot()))


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    width, height = pictures[0].size
    sheet = Image.new("RGBA", (len(pictures) * (width + GAP) - GAP, height))
    for nth, picture in enumerate(pictures):
        sheet.paste(picture, (nth * (width + GAP), 0))
    return sheet


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else None
    pictures = take({"tv": TV, "phone": PHONE}, whole=folder is not None)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        for name, picture in pictures.items():
            picture.save(folder / f"{name}.png")
        return
    for name, picture in {
        "tv": pictures["tv-tipsy"].resize((1280, 720)),
        "join": shut_out().resize((960, 540)),
        "replay": pictures["tv-after-fall"].resize((1280, 720)),
        "teeter": pictures["tv-teeter"].resize((1280, 720)),
        "power": pictures["tv-power"].resize((1280, 720)),
        "calibration": pictures["tv-calibration"].resize((1280, 720)),
        "phones": side_by_side([pictures[f"phone-{name}"] for name in ("set-up", "teeter", "power")]),
    }.items():
        picture.save(Path(__file__).with_name(f"page-{name}.webp"), quality=85)


if __name__ == "__main__":
    main()
