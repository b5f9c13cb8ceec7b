"""Internal: erases forgotten names from the state folder. Journals, names files and cached speech hold them.

The entry in the names file is written first and removed last, so the next start finishes the work
after a kill. Each journal is written anew, since SQLite leaves old bytes in the pages that it frees.
"""

import logging
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from towerkeeper.store.journal_file import StoredGame, to_json
from towerkeeper.store.journal_rescue import rewrite
from towerkeeper.store.names import FILE_NAME, Forget, Names, load_names, save_names
from towerkeeper.text import UNNAMED_DRINK, replace_names

log = logging.getLogger(__name__)

# A player may be called "green" or "pawn". Any other field of a move may be a plug-in's, and hold a name.
NEVER_NAMES = ("move", "game", "options", "face", "piece")


def erase_forgotten(folder: Path) -> None:
    """This covers damaged journals, the mock's, and those that a restore has set aside."""
    names = load_names(folder)
    everywhere = tuple(Forget(change.name) for change in names.to_erase)
    others = {path.parent for name in ("journal*.sqlite3*", FILE_NAME) for path in folder.rglob(name)}
    for other in others - {folder}:
        # Its own merges may lead from the name, or to it.
        _erase(other, Names(changes=(*everywhere, *load_names(other).changes, *everywhere)))
    for sentence in folder.glob(".speech/*.wav"):
        sentence.unlink(missing_ok=True)
    _erase(folder, names)


def _erase(folder: Path, names: Names) -> None:
    for path in folder.glob("journal*.sqlite3"):
        if damage := rewrite(path, partial(anonymised, names=names)):
            log.warning("%s was damaged (%s). What could not be read of it is erased too.", path, damage)
    for leftover in folder.glob("journal*.sqlite3?*"):
        leftover.unlink()
    if (folder / FILE_NAME).exists():
        erased = names.to_erase  # The file is read again, since the owner may have merged names meanwhile.
        save_names(folder, *(change for change in load_names(folder).changes if change not in erased))


def anonymised(game: StoredGame, names: Names) -> StoredGame:
    """The same game, with an unnamed seat for each forgotten player, and no drink named after one."""
    players = list(dict.fromkeys([*game.summary.players, *joined(row.move for row in game.rows)]))
    labels = names.without_hides().seat_labels(players, game.id)
    typed = (msgspec.json.decode(row.move).get("drink") for row in game.rows if '"drink"' in row.move)
    drinks = {each: UNNAMED_DRINK for each in typed if isinstance(each, str) and names.forgotten_in(each)}
    if not (labels or drinks):
        return game
    renaming = drinks | {name: labels.get(name, name) for name in players}

    def in_move(text: str) -> str:
        fields = msgspec.json.decode(text)
        for key in fields.keys() - NEVER_NAMES:
            fields[key] = _map_text(fields[key], drinks if key == "drink" else labels)
        return to_json(fields)

    sides = {side: getattr(game.summary, side) for side in ("players", "winners", "losers")}
    forgotten = (*game.summary.forgotten, *(labels[name] for name in sides["players"] if name in labels))
    return StoredGame(
        game.id,
        [row._replace(move=in_move(row.move)) for row in game.rows],
        replace(
            game.summary, **{side: _map_text(sides[side], labels) for side in sides}, forgotten=forgotten
        ),
        to_json(_map_text(msgspec.json.decode(game.notes), renaming, in_sentences=True)),
    )


def joined(moves: Iterable[str]) -> list[str]:
    """Who joined in these stored moves. Someone whose `join` was undone is named nowhere else."""
    decoded = (msgspec.json.decode(move) for move in moves if '"join"' in move)
    return [fields["player"] for fields in decoded if fields["move"] == "join"]


def _map_text(value: Any, labels: dict[str, str], in_sentences: bool = False) -> Any:
    """Replaces the names among the strings and keys of decoded JSON."""
    match value:
        case str():
            return replace_names(value, labels) if in_sentences else labels.get(value, value)
        case dict():
            return {
                labels.get(key, key): _map_text(item, labels, in_sentences) for key, item in value.items()
            }
        case list() | tuple():
            return tuple(_map_text(item, labels, in_sentences) for item in value)
    return value
