"""The colours of scenery. The demo paints its own background, so they hold in a light terminal too."""

from towerkeeper_hw.outputs import Rgb

NIGHT = (18, 18, 24)
WALL = (30, 32, 44)
TRACK = (52, 55, 70)
MUTED = (140, 146, 166)
STEEL = (176, 184, 200)
INK = (232, 234, 240)
WOOD = (120, 84, 58)
CORK = (196, 150, 100)

NAMED: dict[str, Rgb] = {
    "red": (245, 88, 88),
    "blue": (84, 148, 255),
    "green": (72, 200, 120),
    "yellow": (250, 214, 70),
    "purple": (182, 120, 250),
    "orange": (255, 152, 60),
    "pink": (255, 140, 196),
    "cyan": (70, 214, 226),
    "white": INK,
}
RED, GREEN, YELLOW, CYAN = (NAMED[name] for name in ("red", "green", "yellow", "cyan"))


def mix(under: Rgb, over: Rgb, share: float) -> Rgb:
    red, green, blue = (round(old + (new - old) * share) for old, new in zip(under, over, strict=True))
    return red, green, blue
