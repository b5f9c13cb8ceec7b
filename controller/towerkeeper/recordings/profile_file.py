"""Internal: a rig's profile, as a file."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from towerkeeper.detect import Profile
from towerkeeper.detect.profile import FORMAT
from towerkeeper.errors import UserError
from towerkeeper.files import convert, pretty_json, read_json, reading
from towerkeeper.text import plain

MAX_WEIGHT_RATIO = 2.5
"""Pieces that differ by more than this many times come from another box."""

RETIRED_KEYS = ("examples", "tables", "caution")
"""Version 0.2.0 stored what it had learnt of hands under these. They are not used, and not destroyed."""


def read_profile(path: Path, game: str | None = None) -> Profile:
    """With a `game`, another game's is refused."""
    with reading(path, "If it is a profile, learn it again."):
        fields = convert(read_json(path, FORMAT), dict[str, Any])
        if not fields.keys() >= {"format", "game"}:
            raise ValueError("it names no format, or no game")
        profile = convert(
            {key: fields[key] for key in fields if key not in RETIRED_KEYS}, Profile, strict=False
        )
    if game not in (None, profile.game):
        raise UserError(f"The profile {path} was learnt for {plain(profile.game[:40])}, and this is {game}.")
    return profile


def read_profile_for(path: Path, game: str, piece_grams: float) -> Profile:
    profile = read_profile(path, game)
    if not 1 / MAX_WEIGHT_RATIO < (profile.piece_grams or piece_grams) / piece_grams < MAX_WEIGHT_RATIO:
        raise UserError(
            f"The profile {path} was learnt with pieces of {profile.piece_grams:g} g, and these weigh "
            f"{piece_grams:g} g. It belongs to another rig."
        )
    return profile


def encode_profile(profile: Profile, replaces: Path | None = None) -> bytes:
    """The retired keys of the file that it `replaces` are carried over."""
    fields = msgspec.structs.asdict(profile)
    with suppress(OSError, ValueError):
        if replaces and isinstance(old := read_json(replaces), dict) and old.get("game") == profile.game:
            fields |= {key: old[key] for key in RETIRED_KEYS if key in old}
    return pretty_json(fields)
