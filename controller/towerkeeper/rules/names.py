"""Internal: what a name must be like when it is first given. Stored games keep the names that they have."""

import re
import unicodedata
from collections.abc import Sequence

from towerkeeper.rules.moves import Join, Move, Start
from towerkeeper.rules.state import Refused

# Embeddings, overrides and isolates reach past the name, into the sentence around it.
_TURNING = re.compile("[\u202a-\u202e\u2066-\u2069]")
# Blank, though Unicode files them as letters, marks or symbols, or keeps them for invisible signs to come.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufffc"
    "\U00016fe4\U0001d159\U000e0000-\U000e0fff]"
)
# The flags of England, Scotland and Wales differ only in the invisible tags after them.
_TAGGED_FLAG = re.compile("(\U0001f3f4[\U000e0020-\U000e007f]+)|.")


def check_new_names(move: Move, seated: Sequence[str]) -> None:
    """Raises `Refused`. `seated` are the players of the game that is on."""
    match move:
        case Start():
            names, seated = move.players, ()
        case Join() if move.player not in seated:
            names = (move.player,)
        case _ if isinstance(drink := getattr(move, "drink", None), str):  # A game's own move may have one.
            names, seated = (drink,), ()
        case _:
            return
    taken = set(map(_as_seen, seated))
    for name in names:
        if _TURNING.search(name):
            raise Refused(f"{name!r} holds a hidden sign that turns text backwards. Type the name afresh.")
        if all(unicodedata.category(letter)[0] in "MZ" for letter in _as_seen(name)):
            raise Refused(f"{name!a} is no name: it is blank, or nothing in it can be seen.")
        if _as_seen(name) in taken:
            raise Refused(f"Two players are called {_as_seen(name)!r}.")
        taken.add(_as_seen(name))


def _as_seen(name: str) -> str:
    def shown(found: re.Match[str]) -> str:
        hidden = not found[1] and (_BLANK.match(found[0]) or unicodedata.category(found[0]) == "Cf")
        return "" if hidden else found[0]

    return unicodedata.normalize("NFC", " ".join(_TAGGED_FLAG.sub(shown, name).split()))
