"""Internal: a rig's profile, as a file."""

from contextlib import suppress
from pathlib import Path

import msgspec

from towerkeeper.detect import Profile
from towerkeeper.detect.profile import FORMAT
from towerkeeper.errors import UserError
from towerkeeper.recordings.setup import check_format, convert
from towerkeeper.text import plain, read_json

MOST_APART = 2.5
"""Pieces that differ by more than this many times come from another box."""

RETIRED_KEYS = ("examples", "tables", "caution")
"""Version 0.2.0 stored what it had learnt of hands under these. They are not used, and not destroyed."""


def read_profile(path: Path) -> Profile:
    try:
        fields = read_json(path)
        check_format(path, fields, FORMAT)
        if not (isinstance(fields, dict) and fields.keys() >= {"format", "game"}):
            raise ValueError("it names no format, or no game")
        return convert({key: value for key, value in fields.items() if key not in RETIRED_KEYS}, Profile)
    except OSError as error:
        raise UserError(f"Cannot read the profile {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UserError(f"{path} is no profile, or a damaged one: {error}. Learn it again.") from error


def read_profile_for(path: Path, game: str, piece_grams: float) -> Profile:
    profile = read_profile(path)
    if profile.game != game:
        raise UserError(f"The profile {path} was learnt for {plain(profile.game[:40])}, and this is {game}.")
    if not 1 / MOST_APART < (profile.piece_grams or piece_grams) / piece_grams < MOST_APART:
        raise UserError(
            f"The profile {path} was learnt with pieces of {profile.piece_grams:g} g, and these weigh "
            f"{piece_grams:g} g. It belongs to another rig."
        )
    return profile


def encode_profile(profile: Profile, replaces: Path | None = None) -> bytes:
    """Writes a line for each key. The retired keys of the file that it `replaces` are carried over."""
    fields = msgspec.structs.asdict(profile)
    with suppress(OSError, ValueError):
        if replaces and isinstance(old := read_json(replaces), dict) and old.get("game") == profile.game:
            fields |= {key: old[key] for key in RETIRED_KEYS if key in old}
    lines = (msgspec.json.encode({key: value})[1:-1] for key, value in fields.items())
    return b"{\n  " + b",\n  ".join(lines) + b"\n}\n"
