"""What the rig shows at one instant."""

from typing import NamedTuple

Rgb = tuple[int, int, int]

# Each is a mix of the die's three LEDs fully on or off, so no pin needs PWM.
COLOURS: dict[str, Rgb] = {
    "red": (1, 0, 0),
    "green": (0, 1, 0),
    "blue": (0, 0, 1),
    "yellow": (1, 1, 0),
    "purple": (1, 0, 1),
    "cyan": (0, 1, 1),
    "white": (1, 1, 1),
}
RINGS = ("blue", "green", "purple", "yellow")
# Which of the seven LEDs each face lights, in the order of `pins.pips`.
PIP_PATTERNS = tuple(
    tuple(int(led == "o") for led in face.replace(" ", ""))
    for face in (
        ".. ... ..",
        ".. .o. ..",
        ".o ... o.",
        ".o .o. o.",
        "oo ... oo",
        "oo .o. oo",
        "oo o.o oo",
        "oo ooo oo",
    )
)


class Outputs(NamedTuple):
    pips: int = 0
    """0 to 7, in a die's patterns."""
    colour: str | None = None
    """The die's RGB LED: one of `COLOURS`."""
    rings: tuple[str, ...] = ()
    """The lit ones among `RINGS`."""
    buzzer: bool = False
    display: str = ""
    """Up to four characters, each of which a dot may follow."""
    strip: tuple[Rgb, ...] = ()
    """Bands of colour, 0 to 255, stretched evenly over the strip whatever its length. Empty is dark."""

    def levels(self) -> dict[str, int]:
        """The level of each output pin, by its key in the config."""
        mix = COLOURS[self.colour] if self.colour else (0, 0, 0)
        return {
            **{f"pips[{index}]": lit for index, lit in enumerate(PIP_PATTERNS[self.pips])},
            **{f"die_rgb[{index}]": lit for index, lit in enumerate(mix)},
            **{f"rings.{ring}": ring in self.rings for ring in RINGS},
            "buzzer": self.buzzer,
        }
