"""A QR encoder for a computer that has Python alone. It makes one size: version 6, level L, in bytes."""

from __future__ import annotations

from itertools import cycle, islice, product

SIDE = 41
MAX_BYTES = 134

_BLOCK_BYTES, _CHECK_BYTES = 68, 18
_BYTE_MODE = "0100"
_FORMAT = 0b111011111000100
"""Level L with mask 0, and its check bits."""


def encode(text: str) -> list[list[bool]]:
    """The rows of modules, dark ones True, with no border."""
    modules = _fixed_patterns()
    bits = iter("".join(f"{byte:08b}" for byte in _codewords(text.encode())))
    # The data climbs and falls in columns two wide, from the right, and steps over the timing column.
    for turn, right in enumerate([*range(SIDE - 1, 6, -2), 5, 3, 1]):
        for y, x in product(range(SIDE)[:: 1 if turn % 2 else -1], (right, right - 1)):
            if (x, y) not in modules:
                modules[x, y] = (next(bits, "0") == "1") != ((x + y) % 2 == 0)
    return [[modules[x, y] for x in range(SIDE)] for y in range(SIDE)]


def _fixed_patterns() -> dict[tuple[int, int], bool]:
    modules = {place: n % 2 == 0 for n in range(SIDE) for place in ((n, 6), (6, n))}
    finder, alignment = (True, True, False, True, False), (True, False, True)
    for x, y, rings in ((3, 3, finder), (SIDE - 4, 3, finder), (3, SIDE - 4, finder), (34, 34, alignment)):
        for dx, dy in product(range(1 - len(rings), len(rings)), repeat=2):
            modules[x + dx, y + dy] = rings[max(abs(dx), abs(dy))]
    corner = [(8, y) for y in (0, 1, 2, 3, 4, 5, 7, 8)] + [(x, 8) for x in (7, 5, 4, 3, 2, 1, 0)]
    edges = [(SIDE - 1 - n, 8) for n in range(8)] + [(8, SIDE - 7 + n) for n in range(7)]
    for bit in range(15):
        modules[corner[bit]] = modules[edges[bit]] = bool(_FORMAT >> bit & 1)
    modules[8, SIDE - 8] = True
    return modules


def _codewords(data: bytes) -> list[int]:
    if len(data) > MAX_BYTES:
        raise ValueError(f"A QR code of this size holds {MAX_BYTES} bytes, not {len(data)}.")
    bits = _BYTE_MODE + "".join(f"{byte:08b}" for byte in (len(data), *data)) + "0000"
    words = [
        *int(bits, 2).to_bytes(len(data) + 2, "big"),
        *islice(cycle((0xEC, 0x11)), MAX_BYTES - len(data)),
    ]
    blocks = [words[:_BLOCK_BYTES], words[_BLOCK_BYTES:]]
    whole = [block + _reed_solomon(block) for block in blocks]
    return [block[place] for place in range(_BLOCK_BYTES + _CHECK_BYTES) for block in whole]


def _reed_solomon(block: list[int]) -> list[int]:
    divisor, root = [1], 1
    for _ in range(_CHECK_BYTES):
        shifted = [0, *(_multiply(term, root) for term in divisor)]
        divisor, root = [term ^ shifted[n] for n, term in enumerate([*divisor, 0])], _multiply(root, 2)
    rest = block + [0] * _CHECK_BYTES
    for place in range(len(block)):
        factor = rest[place]
        for offset, term in enumerate(divisor):
            rest[place + offset] ^= _multiply(term, factor)
    return rest[len(block) :]


def _multiply(a: int, b: int) -> int:
    """In the field of 256 elements that QR codes use."""
    result = 0
    for bit in reversed(range(8)):
        result = (result << 1) ^ (result >> 7) * 0x11D ^ (b >> bit & 1) * a
    return result
