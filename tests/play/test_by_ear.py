"""Whole games by the two buttons, with only the speech to go by. Real espeak-ng says each line to a file."""

import re
from array import array
from random import Random

import pytest

from towerkeeper.config import Speech
from towerkeeper.service.speaker import Utterance

SAMPLES_PER_S = 22050
MOST_LINES = 400


class Blindfolded:
    """Players who hear the rig, and can press its buttons and touch the pieces. They see nothing of it."""

    def __init__(self, table, file):
        self._said, self._file = table.said, file
        self._simulation, self._wait, self.do, self.tap = table.simulation, table.wait, table.do, table.tap
        self._rng = Random(1)
        self._seconds = {}
        self.heard = []

    def listen(self):
        """To the next line. Each that came before it in the meantime was cut off."""
        for _ in range(500):
            if self._said:
                break
            self._wait(0.1)
        assert self._said, f"The rig fell silent after {self.heard[-3:]}"
        self.heard += self._said
        self._said.clear()
        seconds = self._aloud(line := self.heard[-1])
        self._wait(min(seconds, 1.2 if "?" in line or "race" in line else 0.2))
        return self.listen() if self._said else line

    def _aloud(self, line):
        if line not in self._seconds:
            utterance = Utterance(line, Speech(device=f"file:FILE={self._file},FORMAT=raw"))
            utterance.wait()
            assert utterance.cut() is None
            samples = array("h", self._file.read_bytes())
            self._seconds[line] = len(samples) / SAMPLES_PER_S
            assert max(samples) > 5000, line
            assert self._seconds[line] > 0.2 * len(line.split()), line
        return self._seconds[line]

    def ask_for(self, *answers):
        for answer in answers:
            while f"{answer}?" not in self.listen():
                assert len(self.heard) < MOST_LINES, f"{answer} is never offered"
                self.tap("undo")
            self.tap("roll")

    def place(self, piece, **more):
        table = self._simulation.table
        table.place(piece, spot=table.aim(self._rng, 1.0, piece), **more)
        while table.busy:
            self._wait(0.05)

    def play(self, until="play again"):
        """Does as it is told, or else waits to be told more. Returns the line that it was waiting for."""
        while until not in (line := self.listen()):
            assert len(self.heard) < MOST_LINES, self.heard[-9:]
            doings = ((re.search(words, line), deed) for words, deed in DEEDS.items())
            found, deed = next((pair for pair in doings if pair[0]), (None, None))
            if found:
                deed(self, *found.groups())
        return line


DEEDS = {
    # These players are careful, so what they placed stands.
    r"(?:fall|fell|came off)\b[^.]*\? .*Undo for no": lambda we: we.tap("undo"),
    r"Roll for yes": lambda we: we.tap("roll"),
    r"(?i)(\w+) ring\.$": lambda we, ring: we.place("pawn", ring=ring.lower()),
    r"and place a tile|Now Player \d\.$|'s turn\.$": lambda we: we.place("tile"),
    r"add the dice that fit|^Tile \d+\.": lambda we: we.place("die"),
    r"place the capstone tile": lambda we: we.place("capstone-tile"),
    r"with the capstone die": lambda we: we.place("capstone-die"),
    r"put a coaster on|stand it on the tower|Add the": lambda we: we.do("place"),
    r"take the [\w ]+ off|Lift the": lambda we: we.do("lift"),
    r"Hands off": lambda we: None,
    r", roll\.|[Pp]ress Roll|Player \d\.$|last pawn!$|^One die\.": lambda we: we.tap("roll"),
}


@pytest.fixture
def we(table, tmp_path, program, monkeypatch):
    program("espeak-ng")
    program("aplay")
    monkeypatch.setattr("secrets.randbits", lambda _: 7)  # The die's seed.
    return Blindfolded(table, tmp_path / "speech.raw")


def test_tipsy_tower_with_a_fall_and_a_child_who_leaves(we, table):
    we.ask_for("Tipsy Tower", "3 players", "Standard")
    assert "Share the 24 pawns equally." in we.heard[-1]
    we.play(until="Player 2, roll.")
    we.do("knock")
    while "Roll for yes" in (line := we.listen()):
        we.tap("roll")
    assert "A pawn fell. Player 1 takes it." in line
    we.tap("roll", seconds=1.2)
    we.ask_for("Player 2 has left")

    result = we.play()

    assert "Player 3 wins!" in result
    assert (table.state.winners, table.state.absent) == (("Player 3",), ("Player 2",))
    assert table.state.on_tower == len(table.simulation.table.pieces)


def test_teeter_tower(we, table):
    we.ask_for("Teeter Tower", "2 players", "Novice")

    assert "You all win!" in we.play()
    assert (table.state.winners, table.state.stack) == (("Player 1", "Player 2"), (1,) * 12)


def test_tower_of_power_with_a_race_on_real_dice(we, table):
    we.ask_for("Tower of Power", "3 players", "Soft drinks, with the rig's die")
    slowest = re.search(r"Roll for a six: .*?, (Player \d)", we.play(until="The race is on."))[1]
    assert "Press Roll when" in we.heard[-1]
    we.tap("roll")
    assert "Press Roll to say who was last" in we.listen()
    we.tap("roll")
    we.ask_for(f"{slowest} lost")

    assert f"{slowest} loses the race." in we.listen()
    assert table.state.losers == (slowest,)
