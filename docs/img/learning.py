"""Photographs a drill, its report and a dispute: `.venv/bin/python -m docs.img.learning`."""

import shutil
from contextlib import closing
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from docs.img.page import side_by_side
from tests.web.browser.screen import CHROMIUM_ARGS, PHONE, Screen
from tests.web.served import Served


def photograph(screen: Screen, card: str, showing: str) -> Image.Image:
    expect(screen.page.locator(card)).to_contain_text(showing)
    screen.page.locator(card).evaluate("(card) => card.scrollIntoView()")
    screen.page.wait_for_timeout(600)
    return Image.open(BytesIO(screen.page.screenshot()))


def main() -> None:
    with TemporaryDirectory() as folder, closing(Served(Path(folder))) as served, sync_playwright() as play:
        browser = play.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_ARGS)
        screen = Screen(browser.new_page(viewport=PHONE, reduced_motion="reduce"), served.open().url)
        screen.go("Rig")
        screen.tap("Start the drill")
        for shown in ("Put a pawn", "2 of 20", "3 of 20"):
            expect(screen.page.locator("#drill")).to_contain_text(shown)
            screen.tap("Do this step")
        pictures = [photograph(screen, "#drill", "Knock a pawn")]
        screen.tap("Do them all")
        served.speed = 1000
        served.until(lambda: not served.harness.view.calibrating)
        served.speed = 10
        pictures.append(photograph(screen, "#drill", "Report card"))
        served.start("tipsy-tower", "Red", "Blue")
        served.move("roll")
        for act in ("place", "knock"):
            served.wait(4)
            served.sensed(act)
        served.wait(2)
        served.post("/api/take-back")
        pictures.append(photograph(screen, "#disputes", "Tilt"))
    side_by_side(pictures).save(Path(__file__).with_name("learning.webp"), quality=85)


if __name__ == "__main__":
    main()
