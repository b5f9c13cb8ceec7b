"""What is fitted, and where it is wired."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

Address = Annotated[int, Meta(ge=0x08, le=0x77)]
Gpio = Annotated[int, Meta(ge=0, le=27)]
ImuPlace = Literal["plate", "tower"]
"""Under the plate, or on a tower that rocks."""

NAU7802_ADDRESS = 0x2A
"""It has no other."""

_I2C_PINS = {2: "the I2C bus (SDA)", 3: "the I2C bus (SCL)"}


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of the config file. A key that it does not know is an error."""


class I2c(Section, frozen=True):
    bus: Annotated[int, Meta(ge=0)] = 1


class Imu(Section, frozen=True):
    fitted: bool = True
    address: Address = 0x68
    tower_address: Address | None = None
    """Of a second IMU, which stays on the tower that rocks. The first then stays under the plate."""

    def addresses(self, place: ImuPlace | None = None) -> tuple[int, ...]:
        """Where the IMU of that place answers. With no place, any will do."""
        if self.tower_address is None or place == "plate":
            return (self.address,)
        return (self.tower_address,) if place else (self.address, self.tower_address)


class ScaleSection(Section, frozen=True):
    fitted: bool = True
    chip: Literal["nau7802", "hx711"] = "nau7802"
    rate_hz: Literal[10, 20, 40, 80] = 80


class Display(Section, frozen=True):
    fitted: bool = True
    address: Address = 0x70


class PicoSection(Section, frozen=True):
    """The Pico is used when the scale's chip is an HX711 or the strip has LEDs."""

    serial_number: str | None = None
    strip_leds: Annotated[int, Meta(ge=0, le=144)] = 0
    strip_milliamps: Annotated[int, Meta(ge=0, le=400)] = 250


class Rings(Section, frozen=True):
    blue: Gpio = 12
    green: Gpio = 16
    purple: Gpio = 20
    yellow: Gpio = 21


class Pins(Section, frozen=True):
    """BCM numbers."""

    factory: Literal["lgpio", "rpi-gpio"] = "lgpio"
    chip: Annotated[int, Meta(ge=0)] | None = None
    """The N of /dev/gpiochipN. Without it, the Pi's header is found by what it is."""
    pips: tuple[Gpio, Gpio, Gpio, Gpio, Gpio, Gpio, Gpio] = (4, 17, 27, 22, 10, 9, 11)
    """In reading order: top left and right, the middle row's three, bottom left and right."""
    die_rgb: tuple[Gpio, Gpio, Gpio] = (13, 19, 26)
    rings: Rings = Rings()
    roll: Gpio = 5
    undo: Gpio = 6
    buzzer: Gpio = 18
    racers: tuple[Gpio, ...] = ()
    """A button for each seat, in seat order."""

    def buttons(self) -> dict[str, int]:
        racers = {f"racer-{seat}": pin for seat, pin in enumerate(self.racers, start=1)}
        return {"roll": self.roll, "undo": self.undo} | racers

    def uses(self) -> Iterator[tuple[str, int]]:
        """Every pin with the key that names it."""
        for key in ("pips", "die_rgb", "racers"):
            yield from ((f"{key}[{index}]", pin) for index, pin in enumerate(getattr(self, key)))
        for colour in Rings.__struct_fields__:
            yield f"rings.{colour}", getattr(self.rings, colour)
        for key in ("roll", "undo", "buzzer"):
            yield key, getattr(self, key)

    def __post_init__(self) -> None:
        owners = dict(_I2C_PINS)
        for key, pin in self.uses():
            if pin in owners:
                raise ValueError(f"GPIO {pin} is used twice, by {owners[pin]} and by pins.{key}")
            owners[pin] = f"pins.{key}"


class RigConfig(Section, frozen=True):
    i2c: I2c = I2c()
    imu: Imu = Imu()
    scale: ScaleSection = ScaleSection()
    display: Display = Display()
    pico: PicoSection = PicoSection()
    pins: Pins = Pins()

    @property
    def has_nau7802(self) -> bool:
        return self.scale.fitted and self.scale.chip == "nau7802"

    @property
    def has_hx711(self) -> bool:
        return self.scale.fitted and self.scale.chip == "hx711"

    @property
    def has_pico(self) -> bool:
        return self.has_hx711 or self.pico.strip_leds > 0

    @property
    def needs_i2c(self) -> bool:
        return self.imu.fitted or self.has_nau7802 or self.display.fitted

    def __post_init__(self) -> None:
        owners = {NAU7802_ADDRESS: "the NAU7802"} if self.has_nau7802 else {}
        for key, fitted, address in (
            ("imu.address", self.imu.fitted, self.imu.address),
            ("imu.tower_address", self.imu.fitted, self.imu.tower_address),
            ("display.address", self.display.fitted, self.display.address),
        ):
            if fitted and address and (owner := owners.setdefault(address, key)) != key:
                raise ValueError(f"I2C address {address:#04x} is used twice, by {owner} and by {key}.")
