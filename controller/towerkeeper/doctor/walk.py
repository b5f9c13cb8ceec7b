"""The checks of each light and button, for `doctor --walk` and for the page's self-test."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple, Protocol

from towerkeeper.doctor.check import Check
from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.outputs import COLOURS, RINGS, Outputs
from towerkeeper_hw.rig import Rig

_PRIMARIES = ("red", "green", "blue")
_FACES = {1: "the middle pip", 2: "two pips, top right and bottom left", 4: "the corner pips", 6: "six pips"}
_SHOW_S = 0.2
_PATIENCE_S = 15.0
_LOOK_S = 0.001
# A sound switch settles within 5 ms. No finger presses and lets go within 40.
_MAX_CHATTER_S = 0.01
_SETTLED_S = 0.04


class Signal(NamedTuple):
    """Something that the rig shows, and that the tester is asked to confirm."""

    name: str
    outputs: Outputs
    words: str
    remedy: str

    @property
    def question(self) -> str:
        return f"Do you get {self.words}, and nothing else?"

    def check(self, seen: bool) -> Check:
        detail = f"{'Right' if seen else 'Missing or wrong'}: {self.words}."
        return Check.judged(self.name, seen, detail, self.remedy)


class Tester(Protocol):
    def sees(self, signal: Signal) -> bool: ...

    def press(self, button: str) -> None:
        """Asks for a press, and returns at once."""


def console_checks(config: RigConfig, rig: Rig, clock: Clock, tester: Tester | None) -> Iterator[Check]:
    """Without a tester, it only looks for buttons that are stuck."""
    gpios, stuck = config.pins.buttons(), rig.pressed()
    rig.collect(_SHOW_S)
    stuck &= rig.pressed()
    names = ", ".join(f"{button} (GPIO {gpios[button]})" for button in sorted(stuck))
    remedy = "Free the button, or replace it. On a four-legged one, wire two legs that are diagonally apart."
    yield Check.judged("buttons", not stuck, f"Stuck down: {names}." if stuck else "None is stuck.", remedy)
    if not tester:
        return
    for signal in signals(config, rig):
        rig.show(signal.outputs)
        rig.collect(_SHOW_S)
        yield signal.check(tester.sees(signal))
    rig.show(Outputs())
    for button, gpio in gpios.items():
        if button not in stuck:
            tester.press(button)
            press = Press(button, gpio, clock.now())
            while not (check := press.watch(clock.now(), rig.pressed() - stuck)):
                rig.collect(_LOOK_S)
            yield check


def signals(config: RigConfig, rig: Rig) -> Iterator[Signal]:
    pins, health = config.pins.outputs(), rig.health()
    for name, outputs, words in (
        *((f"die-{face}", Outputs(pips=face), words) for face, words in _FACES.items()),
        *((f"die-{colour}", Outputs(colour=colour), f"the die in {colour}") for colour in _PRIMARIES),
        *((f"ring-{ring}", Outputs(rings=(ring,)), f"the {ring} ring's light") for ring in RINGS),
    ):
        if lit := {key: pins[key] for key, level in outputs.levels().items() if level and key in pins}:
            gpios, key = ", ".join(map(str, lit.values())), min(lit).partition("[")[0]
            remedy = (
                f"Check the LED's direction and resistor on GPIO {gpios}. If another lit, mend pins.{key}."
            )
            yield Signal(name, outputs, words, remedy)
    if "buzzer" in pins:
        remedy = f"It must be an active buzzer. Check it and its transistor on GPIO {pins['buzzer']}."
        yield Signal("buzzer", Outputs(buzzer=True), "the buzzer sounding", remedy)
    if health.display.ok:
        for name, text in (("segments", "8.8.8.8."), ("order", "1234")):
            remedy = "Check that the digits are soldered to the board the right way up, with the dots below."
            yield Signal(f"display-{name}", Outputs(display=text), f"{text} on the display", remedy)
    if health.pico.ok and config.pico.strip_leds:
        remedy = (
            "Check the strip's 5 V, ground and DIN wires, that it is a WS2812, and pico.strip_leds."
            if config.pico.strip_milliamps > config.pico.strip_leds
            else "Raise pico.strip_milliamps well above pico.strip_leds: each LED takes 1 mA even when dark."
        )
        for colour in _PRIMARIES:
            red, green, blue = (255 * share for share in COLOURS[colour])
            yield Signal(f"strip-{colour}", Outputs(strip=((red, green, blue),)), f"a {colour} strip", remedy)


class Press:
    """Watches one press and its release."""

    def __init__(self, button: str, gpio: int, now: float) -> None:
        self._button, self._gpio, self._until = button, gpio, now + _PATIENCE_S
        self._closed = self._pressed = frozenset[str]()
        self._began_at = self._changed_at = -inf
        self._chatter_s = 0.0

    def watch(self, now: float, pressed: frozenset[str]) -> Check | None:
        """None until the press is over, or overdue. It misses a bounce that falls between two calls."""
        settled = now - self._changed_at >= _SETTLED_S
        if pressed != self._pressed:
            self._began_at = now if settled else self._began_at
            self._pressed, self._changed_at, self._closed = pressed, now, self._closed | pressed
            self._chatter_s = max(self._chatter_s, now - self._began_at)
        elif now >= self._until or (self._closed and not pressed and settled):
            return Check.judged(f"button-{self._button}", *self._verdict())
        return None

    def _verdict(self) -> tuple[bool, str, str]:
        if not self._closed:
            return False, "No press came.", f"Wire the button between GPIO {self._gpio} and ground."
        if others := ", ".join(sorted(self._closed - {self._button})):
            return False, f"The press came from {others}.", "Swap the wires, or the config's pins."
        if self._pressed:
            return False, "It sticks down.", "Free the button, or replace it."
        remedy = "The button is worn, or a wire is loose. Replace it, or put 100 nF across it."
        detail = f"Its contacts bounce for {1000 * self._chatter_s:.0f} ms."
        return self._chatter_s <= _MAX_CHATTER_S, detail, remedy
