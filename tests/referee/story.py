"""The referee alone, on made-up events."""

from towerkeeper.detect import Event, Reading
from towerkeeper.games import installed_games, read_move
from towerkeeper.referee.commands import Answer, Play
from towerkeeper.referee.presses import press
from towerkeeper.referee.session import Session
from towerkeeper.rules import Move, Roll, Start

TIPSY, TEETER, POWER = GAMES = ("tipsy-tower", "teeter-tower", "tower-of-power")
PAWN, DIE, TILE = 2.0, 3.6, 9.0
LEVELS = (400, 15, 200, 15, 120, 15, 80)
SIX = Roll(face=6)


class Story(Session):
    def __init__(self, game, *moves, players=("Red", "Blue"), **options):
        """The scale's zero is taken after `moves`, with their pieces on the plate."""
        self.date = 0.0
        judges = {name: each.judge(each.grams) for name, each in installed_games().items()}
        super().__init__(judges, date=lambda: self.date)
        self.do(Start(game, players, players[0], 1, options), *moves)
        self.weighing = True
        self.wait(Reading(grams=0.0, still_s=1.0), 3.0, self.now)

    @property
    def state(self):
        return self.referee.state

    @property
    def said(self):
        return self.view().call.text

    def do(self, *commands):
        for command in commands:
            self.execute(Play(command) if isinstance(command, Move) else command, self.now)

    def amend(self, **fields):
        self.do(read_move({"move": "amend", **fields}, self.game))

    def see(self, event, grams, patient=False, **more):
        """An event that is not `sure` is, unless told otherwise, too doubtful for the game to settle.

        Unless the players are `patient`, they go on at once, so that no doubt waits.
        """
        self.now += 1
        fields = {"event": event, "at": self.now, "known_at": self.now, "grams": grams}
        if not more.get("sure", True):
            fields["confidence"] = 0.3 if grams > 0 else 0.6
        super().see(Event(**fields | more), self.now)
        if not patient:
            self.stop_deferring(self.now)

    def change(self, grams):
        self.see("placed" if grams > 0 else "removed", grams, touched=True)

    def levels(self, *grams):
        """Each comes or goes on a six."""
        for each in grams:
            self.do(*[SIX] * self.state.turn_known)
            self.change(each)

    def reply(self, label):
        self.do(Answer(self.question.id, self.question.choices.index(label)))

    def press(self, gesture):
        self.now += 3
        press(self, gesture, self.now - 1, self.now)

    def rest(self):
        self.now += 5
        self.wait(Reading(grams=0.0, still_s=5.0), 3.0, self.now)
        return self.situation
