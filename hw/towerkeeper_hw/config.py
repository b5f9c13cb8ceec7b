"""Which parts are fitted, and where they are wired."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

Address = Annotated[int, Meta(ge=0x08, le=0x77)]
Gpio = Annotated[int, Meta(ge=0, le=27)]
OptionalGpio = Gpio | bool
"""`false` for a part that is not fitted."""
ImuPlace = Literal["plate", "tower"]
"""Under the plate, or on a tower that rocks."""

NAU7802_ADDRESS = 0x2A
"""The chip has no other address."""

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
    pga_capacitor: bool = False
    """The NAU7802's board has a filter capacitor across the second channel's inputs."""


class Display(Section, frozen=True):
    fitted: bool = True
    address: Address = 0x70


class PicoSection(Section, frozen=True):
    """The Pico is used when the scale's chip is an HX711 or the strip has LEDs."""

    serial_number: str | None = None
    strip_leds: Annotated[int, Meta(ge=0, le=144)] = 0
    strip_milliamps: Annotated[int, Meta(ge=0, le=400)] = 250


class Rings(Section, frozen=True):
    blue: OptionalGpio = 12
    green: OptionalGpio = 16
    purple: OptionalGpio = 20
    yellow: OptionalGpio = 21


class Pins(Section, frozen=True):
    """BCM numbers."""

    factory: Literal["lgpio", "rpi-gpio"] = "lgpio"
    chip: Annotated[int, Meta(ge=0)] | None = None
    """The N of /dev/gpiochipN. Without it, the Pi's header is found by its driver's name."""
    pips: tuple[Gpio, ...] = (4, 17, 27, 22, 10, 9, 11)
    """In reading order: top left and right, the middle row's three, bottom left and right."""
    die_rgb: tuple[Gpio, ...] = (13, 19, 26)
    rings: Rings = Rings()
    roll: Gpio = 5
    undo: Gpio = 6
    buzzer: OptionalGpio = 18
    racers: tuple[Gpio, ...] = ()
    """A button for each seat, in seat order."""

    def buttons(self) -> dict[str, int]:
        racers = {f"racer-{seat}": pin for seat, pin in enumerate(self.racers, start=1)}
        return {"roll": self.roll, "undo": self.undo} | racers

    def outputs(self) -> dict[str, int]:
        """The pin of each light or buzzer that is fitted, by its key in the config."""
        pins = {f"{key}[{n}]": pin for key in ("pips", "die_rgb") for n, pin in enumerate(getattr(self, key))}
        pins |= {f"rings.{colour}": pin for colour, pin in asdict(self.rings).items()}
        return {key: pin for key, pin in (pins | {"buzzer": self.buzzer}).items() if pin is not False}

    def uses(self) -> dict[str, int]:
        racers = {f"racers[{index}]": pin for index, pin in enumerate(self.racers)}
        return {"roll": self.roll, "undo": self.undo} | racers | self.outputs()

    def __post_init__(self) -> None:
        if len(self.pips) not in (0, 7) or len(self.die_rgb) not in (0, 3):
            raise ValueError("pips takes 7 pins and die_rgb takes 3, or [] if they are not fitted")
        owners = dict(_I2C_PINS)
        for key, pin in self.uses().items():
            if pin is True:
                raise ValueError(f"{key} takes a pin's number, or false if it is not fitted")
            if owners.setdefault(pin, f"pins.{key}") != f"pins.{key}":
                raise ValueError(f"GPIO {pin} is used twice, by {owners[pin]} and by pins.{key}")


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
