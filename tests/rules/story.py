import json
from types import SimpleNamespace

import pytest

from towerkeeper.games import advance, read_move
from towerkeeper.rules import Malformed, Refused


class Story:
    """Moves in the words of the wire, and what came of each."""

    def __init__(self):
        self.match = None
        self.told = []

    @property
    def state(self):
        return SimpleNamespace(**self._as_json())

    def start(self, game, *players, first=None, seed=7, **options):
        self.play("start", game=game, players=players, first=first, seed=seed, options=options)

    def play(self, move, **fields):
        self.match = advance(self.match, read_move({"move": move, **fields}))
        self.told.append(({"move": move, **fields}, self._as_json()))

    def refuses(self, move, **fields):
        """Returns why."""
        with pytest.raises((Refused, Malformed)) as refusal:
            self.play(move, **fields)
        why = str(refusal.value)
        self.told.append(({"move": move, **fields}, {"refused": f"Line {len(self.told) + 1}: {why}"}))
        return why

    def shows(self, **expected):
        assert {name: self._as_json()[name] for name in expected} == expected

    def _as_json(self):
        return json.loads(json.dumps(self.match.state.as_json()))


@pytest.fixture
def story(towerkeeper, tmp_path):
    """Afterwards the whole story goes through `replay`, which must tell it the same way."""
    story = Story()
    yield story
    path = tmp_path / "story.jsonl"
    path.write_text("".join(json.dumps(move) + "\n" for move, _ in story.told))
    ran = towerkeeper("replay", path, "--json")
    assert [json.loads(line) for line in ran.out.splitlines()] == [result for _, result in story.told]
    assert ran.status == any("refused" in result for _, result in story.told)
