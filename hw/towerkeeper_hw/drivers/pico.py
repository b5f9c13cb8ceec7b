"""A Pico on USB serial, which clocks an HX711 and drives a WS2812 strip."""

import contextlib
import errno
import math

from serial.tools.list_ports_common import ListPortInfo

from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.drivers.pico_protocol import USB_ID, VERSION, WRAP, Decoder, Session, encode, pack
from towerkeeper_hw.drivers.source import NOTHING, UNHURRIED_S, Source, Waits
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.outputs import Rgb
from towerkeeper_hw.ports import Ports, SerialPort
from towerkeeper_hw.samples import Batch, LoadSample

# Out of step with 10 and 80 samples/s, so that some samples are read just as they come and fix the clock.
SCALE_POLL_S = 0.009
STRIP_POLL_S = 0.03
UNHURRIED_POLL_S = UNHURRIED_S - 0.003
# A request is repeated this often, which also tells the Pico that the host is alive.
REPEAT_S = 0.25
# Linux queues 16 writes to a USB serial port, and pyserial spins on a full queue. So few go unanswered.
MAX_UNANSWERED = 5
# Long enough for doctor and a person to see it.
NOTE_S = 5.0
READ_BYTES = 4096

FLASH = "Flash it as docs/firmware.md says: mpremote cp firmware/*.py : + reset"
CABLE = "Plug the Pico in again, with a short USB cable that carries data."


class Pico(Source):
    due_at = 0.0

    def __init__(self, config: RigConfig, ports: Ports) -> None:
        self._config = config.pico
        self._weighs = config.has_hx711
        self._ports = ports
        self._clock = ports.clock
        self._port: SerialPort | None = None
        self._session: Session | None = None
        self._decoder = Decoder()
        self._bands: list[int] = []
        self._garbage_at = self._sampled_at = -math.inf

    @property
    def note(self) -> str | None:
        if self._clock.now() - self._garbage_at < NOTE_S:
            return "Garbage is arriving from the Pico between its messages, and is being skipped."
        return None

    def connect(self) -> Waits:
        device = self._find().device
        port = self._port = self._open(device)
        port.dtr = True  # without it the Pico takes the port for closed, and says nothing
        self._decoder = Decoder()
        # Unlike any earlier one, so that lines left in a buffer are not taken for this session's.
        number = round(self._clock.now() * 1000) % WRAP
        hello = encode("HELLO", VERSION, number, self._config.strip_leds, self._config.strip_milliamps)
        for _ in range(MAX_UNANSWERED):
            port.write(hello)
            repeat_at = self._clock.now() + REPEAT_S
            while self._clock.now() < repeat_at:
                yield SCALE_POLL_S / 3
                if self._got_ready(port, device, number):
                    return
        raise HardwareError(f"The Pico on {device} does not answer.", FLASH)

    def read(self) -> Batch:
        port, session = self._port, self._session
        if port is None or session is None:
            raise HardwareError("The Pico is not connected.", CABLE)
        try:
            readings = self._receive(port, session)
            self._send(port, session)
        except OSError as error:
            raise HardwareError("The Pico's serial port is gone.", CABLE) from error
        poll_s = SCALE_POLL_S if self._weighs else STRIP_POLL_S
        self.due_at = self._clock.now() + (UNHURRIED_POLL_S if self.unhurried else poll_s)
        if not (readings and self._weighs):
            return NOTHING
        samples = []
        for time_s, counts in readings:
            # A better fit of the clocks must not put a sample before one that has been handed on.
            self._sampled_at = max(time_s, self._sampled_at + 1e-6)
            samples.append(LoadSample(self._sampled_at, counts))
        lost, session.lost = session.lost, 0
        return Batch(samples, lost)

    def show(self, strip: tuple[Rgb, ...]) -> None:
        """Any thread may call it. The next read sends it, or whatever has replaced it by then."""
        self._bands = pack(strip)
        if (session := self._session) and session.has_news(self._bands):
            self.due_at = self._clock.now()

    def close(self) -> None:
        port, session = self._port, self._session
        self._port = self._session = None
        if port is None:
            return
        with contextlib.suppress(OSError), contextlib.closing(port):
            if session:
                port.write(session.show([], self._clock.now()))

    def _find(self) -> ListPortInfo:
        picos = [port for port in self._ports.list_serial() if (port.vid, port.pid) == USB_ID]
        if not picos:
            raise HardwareError(
                "No Pico is on USB.", f"{CABLE} A new Pico needs flashing first: see docs/firmware.md."
            )
        wanted = self._config.serial_number
        ours = [pico for pico in picos if not wanted or wanted.lower() == str(pico.serial_number).lower()]
        if len(ours) == 1:
            return ours[0]
        # Never guess: the other board may be running something that a stray line would upset.
        detail = f"No Pico has the serial number {wanted}." if not ours else f"{len(ours)} Picos are on USB."
        found = " or ".join(f'"{pico.serial_number}" ({pico.device})' for pico in picos)
        raise HardwareError(detail, f"Set pico.serial_number to {found}.")

    def _open(self, device: str) -> SerialPort:
        try:
            return self._ports.open_serial(device)
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EPERM):
                remedy = "Run `sudo usermod -aG dialout $USER`, then log in again."
                raise HardwareError(f"No permission to open the Pico on {device}.", remedy) from error
            if error.errno in (errno.EAGAIN, errno.EBUSY):
                remedy = "Stop the other copy of Towerkeeper, or close mpremote or Thonny."
                raise HardwareError(f"Another program holds the Pico on {device}.", remedy) from error
            raise HardwareError(f"Cannot open the Pico on {device}: {error}.", CABLE) from error

    def _got_ready(self, port: SerialPort, device: str, number: int) -> bool:
        for message in self._decoder.feed(port.read(READ_BYTES)):
            match message:
                case "READY", (version, *_) if version != VERSION:
                    detail = f"The Pico's firmware speaks protocol {version}, and this program {VERSION}."
                    raise HardwareError(detail, FLASH)
                case "READY", (_, echoed, ticks_us) if echoed == number:
                    self._session = Session(number, ticks_us, self._clock.now())
                    self.due_at = self._clock.now()
                    return True
        return False

    def _receive(self, port: SerialPort, session: Session) -> list[tuple[float, int]]:
        garbage_before = self._decoder.garbage_bytes
        messages = self._decoder.feed(port.read(READ_BYTES))
        if self._decoder.garbage_bytes > garbage_before:
            self._garbage_at = self._clock.now()
        return session.receive(messages, self._clock.now())

    def _send(self, port: SerialPort, session: Session) -> None:
        bands, now = self._bands, self._clock.now()
        if session.has_news(bands) or now - session.sent_at >= REPEAT_S:
            if session.unanswered >= MAX_UNANSWERED:
                raise HardwareError("The Pico has stopped answering.", CABLE)
            port.write(session.show(bands, now))
