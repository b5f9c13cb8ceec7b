"""One seeded game full of slips and corrections, and what must hold whenever it comes to rest."""

import re
from collections import Counter
from contextlib import suppress
from itertools import chain
from random import Random

from msgspec.structs import replace

from benchmarks.stories.endings import ENDINGS
from benchmarks.stories.tables import TABLES
from towerkeeper.games import Ask, Call
from towerkeeper.referee.commands import Answer, Matches, Pause, Play, Resume, TakeBack
from towerkeeper.referee.states import Deferring
from towerkeeper.rules import Amend, Fell, Next, Refused, Roll, Start, Tare, Undo

_CONFIRMS = re.compile("still match|stands again")
STEPS = 30
REST_S = 4.5
DOINGS = {
    "act": 12, "roll": 8, "answer": 8, "by_hand": 3, "undo": 3, "amend": 1, "keep": 0.5, "pause": 1,
    "outage": 1, "restart": 1, "check": 2, "put_right": 1, "recount": 1,
}  # fmt: skip


class Broken(AssertionError):
    pass


class Invisible(Exception):
    """Pieces were swapped for others of the same weight, which no scale could tell. The story ends there."""


class Story:
    def __init__(self, table, game: str, seed: int) -> None:
        self.table, self.game, self.rng = table, TABLES[game], Random(f"{game} {seed}")
        self.tally = Counter()
        self.log = [f"{game}, seed {seed}"]
        self._broken = self._true_amend = False
        self._seen = [Counter()]
        """What may have been on the plate when the referee last looked."""
        self._kept: dict[int, Counter] = {}
        """By the number of each tare or amend, the pieces that the game has been told to leave out."""
        options = self.rng.choice(self.game.variants)
        self._end, self._noted = ENDINGS[game], 0
        table.order(Play(Start(game, ("Red", "Blue"), seed=seed, options=options)))
        table.wait(2)

    def tell(self) -> Counter:
        """Raises `Broken`."""
        try:
            self._muddle()
            self.put_right()
            self._finish()
        except Invisible:
            self.tally["cut short"] += 1
        return self.tally

    def _play_well(self, moves: int) -> None:
        """So that the muddle begins anywhere in a game."""
        for _ in range(moves):
            if not self.game.good_step(self.state, self.rng):
                return
            self.honest_move()

    def honest_move(self) -> None:
        """The next move by the rules, which must be called once."""
        move, name, *piece = self.game.good_step(self.state, self.rng)
        if move:
            self.command(Play(move))
        log = self.table.session.referee.call_log
        calls = len(log.calls)
        self.settle(name, *piece)
        called = [
            call for call in self.table.session.referee.call_log.calls[calls:] if call.kind != "settled"
        ]
        if len(called) != 1 or (self._in_play() and any(self._extra(kept=Counter()).values())):
            self._fail("an honest move was not called once")

    def settle(self, name: str, *piece, **more) -> None:
        """Acts, and gives the true answer to whatever is asked about it."""
        self._act(name, *piece, **more)
        self._until_still()
        self.table.wait(0.5)
        while question := self.table.view.question:
            self.choose(question, lambda verdict: self._is_true(verdict, name))

    def choose(self, question, wanted) -> None:
        """The first call that is `wanted`, or else the first further question, or else the last answer."""
        verdicts = [choice.verdict for choice in question.ask.choices]
        calls = [index for index, each in enumerate(verdicts) if isinstance(each, Call) and wanted(each)]
        asks = [index for index, each in enumerate(verdicts) if isinstance(each, Ask)]
        self.command(Answer(question.id, (*calls, *asks, len(verdicts) - 1)[0]))

    def _is_true(self, verdict: Call, act: str) -> bool:
        state = self.table.session.referee.call_log.match.play(*verdict.moves).state
        if any(isinstance(move, Fell) for move in verdict.moves) != (act == "knock"):
            return False
        return act in ("knock", "put-back") or state.over or not any(self._extra(state, Counter()).values())

    def call_the_fall(self) -> None:
        if not self.table.view.mismatch:
            self.command(TakeBack())
        self.command(Play(Fell()))

    def expect_silence(self, since: str) -> None:
        self._rest()
        if self.table.view.question or self.table.view.mismatch:
            self._fail(f"{since}, and the referee still has something to say")

    def recount(self, go_on: bool = True) -> bool:
        """One `amend` with the true count and turn ends the matter, whatever came before."""
        self._rest()
        if self.table.pieces[1]:
            self._act("pick-up")
            self._rest()
        if self.state.over or not (amend := self.game.true_count(self.state, self.table.pieces[0])):
            return False
        unweighed, self._true_amend = self._broken, True
        self.table.order(Play(replace(amend, turn=self.rng.choice(self.state.present))))
        self._note(f"true {amend}")
        self._true_amend = False
        self._mend()
        self._rest()
        if self.state.phase == "rebuild" and not self.table.view.question:
            self.press("roll")
        # A scale that was out has not weighed these drinks, so it may ask once whether they are all there.
        question = self.table.view.question
        if unweighed and question and self.state.game == "tower-of-power" and _CONFIRMS.search(question.text):
            self.command(Answer(question.id, 0))
        self.expect_silence("the true count was entered")
        self.tally["recounts"] += 1
        if go_on and self.game.good_step(self.state, self.rng):
            self.honest_move()
        return True

    def _finish(self) -> None:
        """The game is played out, and the result must be the rulebook's."""
        if not self.recount(go_on=False):
            return
        self._seen = None
        winners, losers = self._end(self)
        self._rest()
        if (set(self.state.winners), set(self.state.losers)) != (winners, losers):
            self._fail(f"{losers or 'nobody'} should have lost, and {winners or 'nobody'} won")
        self.tally["played out"] += 1

    def _muddle(self) -> None:
        self._play_well(self.rng.choice((0, self.rng.randrange(self.game.longest_opening))))
        for doing in self.rng.choices(list(DOINGS), list(DOINGS.values()), k=STEPS):
            if self.state.over:
                self.rng.choice((self.act, self.undo, self.undo))()
            getattr(self, doing)()
            while self.game.hides_pieces(self.state, self.table.pieces[0]):
                if not self.table.busy:
                    self._act("lift")
                self._until_still()
            self.table.wait(self.rng.choice((0, 0.5, 1, 2.5, 2.5, 4)))

    @property
    def state(self):
        return self.table.view.state

    def act(self) -> None:
        self._until_still()
        tower, plate = self.table.pieces
        name, count = self.rng.choice(self.game.acts), self.rng.choice((1, 1, 1, 2, 3))
        if plate and self.rng.random() < 0.6:
            self._act("pick-up")
        elif name in ("place", "fumble"):
            if pieces := self.game.next_pieces(self.state, tower, self.rng):
                self._act(name, pieces[0], len(pieces))
        elif tower:
            self._act(name, count=min(count if name == "knock" else 1, len(tower)))

    def roll(self) -> None:
        if self.table.view.question:
            self.answer()
        elif self.state.game == "tower-of-power" and self.state.phase == "roll":
            self.command(Play(Roll(face=6)))
        elif not self.state.over:
            self.press("roll")

    def answer(self) -> bool:
        """At random, but for those answers with which players would vouch for what is not so."""
        if not (question := self.table.view.question):
            return False
        verdicts = [choice.verdict for choice in question.ask.choices]
        if fair := [index for index, verdict in enumerate(verdicts) if self._fair(verdict)]:
            self.command(
                Answer(question.id, fair[0] if verdicts[fair[0]] == Call() else self.rng.choice(fair))
            )
        return bool(fair)

    def by_hand(self) -> None:
        if self.rng.random() < 0.3 and not self.table.view.question and not self.table.view.paused:
            self.press("hold roll")
        elif calls := self.table.view.by_hand:
            first, *then = self.rng.choice((calls[0], self.rng.choice(calls))).verdict.moves
            self.command(Play(first, then=tuple(then)))

    def undo(self) -> None:
        if self.rng.random() < 0.3 and not self.table.view.question:
            self.press("undo")
        else:
            self.command(self.rng.choice((TakeBack(), TakeBack(), Play(Undo()))))

    def amend(self) -> None:
        self._until_still()  # As the service makes an amend wait for the scale.
        counts = self.game.amend(self.state, self.table.pieces[0], self.rng)
        self.command(Play(self.rng.choice((counts, counts, counts, Next(), Amend(turn="Red")))))

    def keep(self) -> None:
        self._rest()
        if not self._broken:
            self.command(Matches())

    def pause(self) -> None:
        self.command(Resume() if self.table.view.paused else Pause())

    def outage(self) -> None:
        self._broken = not self._broken
        self.table.fault(self._broken)
        self._note(f"scale {'out' if self._broken else 'back'}")

    def restart(self) -> None:
        before = self.table.view
        quiet = self.rng.random() < 0.6 or self.table.busy
        self.table.restart(lambda: quiet or self.act())
        self._note("restart")
        after = self.table.view
        if (after.state, after.moves, after.paused) != (before.state, before.moves, before.paused):
            self._fail("the restart changed the game")

    def _mend(self) -> None:
        if self._broken:
            self.outage()
        if self.table.view.paused:
            self.pause()

    def check(self) -> None:
        self._mend()
        self._rest()
        view, extra = self.table.view, self._extra()
        if self.game.confuses(extra):  # The last pieces may have landed since the last note.
            raise Invisible
        self.tally["rests"] += 1
        if self._in_play() and any(extra.values()) and any(self._extra(kept=Counter()).values()):
            self.tally["differences"] += 1
            if not (view.question or view.mismatch):
                self._fail(f"the table differs by {dict(extra)} in silence")

    def put_right(self) -> None:
        """Players deal with any question, and then make the table what the game says, a piece at a time."""
        self.check()
        for _ in range(150):
            view, (tower, plate) = self.table.view, self.table.pieces
            if any(self._kept_now().values()) or not self._in_play():
                return
            wanted = self.game.stack(self.state)
            if view.question and self.answer():
                pass
            elif plate:
                self._act("pick-up")
            elif tower != wanted[: len(tower)]:
                self._act("lift")
            elif tower != wanted:
                self._act("place", wanted[len(tower)])
            elif view.mismatch or view.question:
                self._fail("the table matches the game, and the message stays")
            else:
                self.tally["put right"] += 1
                return
            self.check()
        self._fail("the table could not be put right")

    def _in_play(self) -> bool:
        """While a tower is rebuilt the prompt says so, and around the race the cup may stand anywhere."""
        return self.state.phase not in ("over", "rebuild", "ready", "race")

    def _fair(self, verdict) -> bool:
        if isinstance(verdict, Ask) or not isinstance(verdict, Call):
            return True
        referee = self.table.session.referee
        if Tare() in verdict.moves:
            self._rest()
            return not self._broken and not referee.queue
        if self.table.session.question.ask is not referee.question or self.state.game == "tipsy-tower":
            return True
        state = referee.call_log.match.play(*verdict.moves).state
        if state.phase in ("over", "rebuild"):
            return True
        # A drink would be taken to weigh what the scale had earlier.
        stale = self.state.game == "tower-of-power" and (self.table.busy or referee.queue)
        return not stale and not any(self._extra(state).values())

    def _kept_now(self) -> Counter:
        standing = [
            made.number for made in self.table.session.referee.call_log.calls if made.number in self._kept
        ]
        return self._kept[standing[-1]] if standing else Counter()

    def _extra(self, state=None, kept=None) -> Counter:
        tower, plate = self.table.pieces
        extra = Counter(tower + plate)
        extra.subtract(self.game.stack(state or self.state))
        extra.subtract(self._kept_now() if kept is None else kept)
        return extra

    def _until_still(self) -> None:
        while self.table.busy:
            self.table.wait(0.25)

    def _rest(self) -> None:
        self._until_still()
        self.table.wait(REST_S)
        while isinstance(self.table.session.referee.status, Deferring):
            self.table.wait(REST_S)

    def _act(self, name: str, piece: str | None = None, count: int = 1, **more) -> None:
        self.table.act(name, piece, count, **more)
        self._note(f"{name} {piece or ''} {count}")

    def press(self, gesture: str) -> None:
        self.table.press(gesture)
        self._note(f"press {gesture}")

    def command(self, command) -> None:
        with suppress(Refused):
            self.table.order(command)
            self._note(str(getattr(command, "move", command)))

    def _note(self, what: str) -> None:
        view = self.table.view
        self.log.append(f"  {what:40.60} | {view.call.text} {view.prompt.partition(' Or hold')[0]}")
        self.tally["doings"] += 1
        referee = self.table.session.referee
        for made in referee.call_log.calls:
            if made.number > self._noted and (
                made.kind == "tare" or (made.kind == "amend" and self._true_amend)
            ):
                self._kept[made.number] = self._extra(kept=Counter())
        self._noted = view.call.number
        if self._seen is None:
            return
        # A false count or a false rebuild that the scale has no means to contradict.
        vouched = referee.ledger.vouched or any(line.voids for line in referee.ledger.lines)
        unmarked = [made for made in referee.call_log.calls if made.kind in ("amend", "rebuilt")][-1:]
        if vouched and unmarked and unmarked[0].number not in self._kept and referee.call_log.balanced:
            self._kept[unmarked[0].number] = self._extra(kept=Counter())
            if unmarked[0].kind == "rebuilt" and (self.table.busy or any(self._kept_now().values())):
                raise Invisible  # A level too many was taken for a fuller cup.
        pieces = Counter(chain(*self.table.pieces))
        if not (self._broken or view.paused or view.state.over):
            behind = self.table.busy or view.question
            self._seen = [*self._seen, pieces] if behind else [pieces]
        changes = [
            Counter({kind: pieces[kind] - seen[kind] for kind in pieces | seen}) for seen in self._seen
        ]
        extra = self._extra()
        stale = [
            Counter({kind: extra[kind] - change[kind] for kind in (*extra, *change)}) for change in changes
        ]
        if any(map(self.game.confuses, [*changes, *stale, extra])) or self.game.loses_track(self._kept_now()):
            raise Invisible

    def _fail(self, why: str) -> None:
        self._seen = None
        self._note("at rest")
        raise Broken("\n".join([*self.log, f"  {why}: {self.table.pieces}"]))
