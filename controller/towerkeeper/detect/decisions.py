"""Turns the network's probabilities into events: a fall as soon as it is sure, and the rest once at rest."""

import math
from collections import deque
from itertools import takewhile

from msgspec.structs import replace

from towerkeeper.detect.events import Event, Kind, Settings
from towerkeeper.detect.level import STIR_PIECES, Level, Settling
from towerkeeper.detect.moves import CHANGE_PIECES, LATEST_S, Move, Step
from towerkeeper.detect.windows import STEP_S

# A fall is sure from these probabilities: at once, once it has had time to land, and if it ends a game.
EARLY_FALL, SURE_FALL, SURE_FATAL_FALL = 0.997, 0.98, 0.99
# These take less, since a press of Undo puts them right. A plain one does not wait for a landing.
SURE_PLACEMENT, SURE_LIFT, PLAIN = 0.75, 0.88, 0.98
# Where no weight went, a fall is asked about from this probability. With no scale that depends on whether
# the tower rocks: under a stack, the IMU feels every knock on the table alike.
LIKELY_FALL, LIKELY_FELT_FALL = 0.4, {True: 0.4, False: 0.8}
# Most pieces that fall have landed after the first, and all have been heard after the second.
FLIGHT_S, LANDING_S = 0.2, 0.4
# Shaking is over after this long, and so is a fall: weight that goes sooner is part of it.
CALM_S = 1.0


class Caller:
    def __init__(self, settings: Settings, level: Level) -> None:
        self._settings, self._piece, self._level = settings, settings.piece_grams, level
        self._settling = Settling(settings.piece_grams)
        self._steps: deque[Step] = deque(maxlen=250)
        self.stirred_at = self.shaken_at = self._calm_at = self._told_at = self._fell_at = -math.inf
        self._over_from = self._falling_from = self._shaking_from = math.inf
        """Since when a move has seemed over, a fall has seemed likely, and the table has shaken."""
        self._early: Event | None = None
        self._fall_told = False
        self._unseen = True
        """The scale has been silent since the last rest."""

    @property
    def at_rest(self) -> bool:
        now = self._steps[-1].time_s if self._steps else -math.inf
        return now > self.stirred_at + LANDING_S and min(self._shaking_from, self._falling_from) == math.inf

    def add(self, step: Step) -> Event | None:
        now = step.time_s
        self._steps.append(step)
        self._over_from = math.inf if step.none > 0.5 else min(self._over_from, now)
        self._falling_from = math.inf if step.fell < LIKELY_FALL else min(self._falling_from, now)
        self._fall_told &= step.fell > LIKELY_FALL / 4
        if step.shaken:
            self._shaking_from = now if now - self.shaken_at > CALM_S else self._shaking_from
            self.shaken_at = now
        if event := (self._weigh(step) if step.weighing else self._feel(step)):
            self._told_at = now
        return event or (self._bump(step) if now - self._shaking_from > CALM_S else None)

    def _weigh(self, step: Step) -> Event | None:
        now, level = step.time_s, self._level.at(step)
        grams, trust = self._settling.weigh(step, level if self._level.known else step.grams)
        falling = self._early or (now >= self._falling_from and not self._fall_told)
        pieces = (grams - level) / self._piece
        part_of_a_piece = trust > 0.5 and STIR_PIECES < pieces < CHANGE_PIECES
        if part_of_a_piece and step.placed > SURE_LIFT and not self._unseen:
            self._level.find_hidden_piece(step, level + self._piece - grams)
        elif falling or self._unseen or abs(pieces) >= CHANGE_PIECES:
            self.stirred_at = now
            held = self._settling.holds(step, grams, trust, grams - level if self._level.known else None)
            return self._end_move(step, level, grams, trust) if held else self._early_fall(step, level)
        off_pieces = abs(step.weighings[0] - self._level.at(step)) / self._piece
        if resting := trust > 0.5 and off_pieces < CHANGE_PIECES:
            self._level.rest(step, step.weighings[0] if step.trusts[0] > 0.5 else grams)
            self._calm_at = now - FLIGHT_S if now - self.stirred_at > FLIGHT_S else self._calm_at
        self._settling.reset(step if resting else None)
        if not resting or off_pieces > STIR_PIECES:
            self.stirred_at = now
        return None

    def _end_move(self, step: Step, level: float, grams: float, trust: float) -> Event | None:
        """The weight holds. What has happened is told, unless a landing may yet be heard."""
        now = step.time_s
        if not self._level.known:
            return self._settle(step, grams, None)
        move = self._move(level, grams - level)
        if self._early:  # Once all has landed, the early line may turn out to have been hasty.
            landed_at = self._early.known_at + FLIGHT_S + LANDING_S
            landed = next((each for each in self._steps if each.time_s > landed_at), step)
            fell = landed.fell / (landed.fell + (landed.removed if move.grams < 0 else landed.placed))
            return self._settle(step, grams, replace(self._fell(move, fell), at=self._early.at))
        if self._unseen:
            return self._settle(step, grams, self._missed(move))
        if move.changed and self._level.is_creep(now, move.grams):
            return self._settle(step, grams, None)
        lasted = now - self._settling.held_from > 2 * LANDING_S
        event = self._judge(move, step, real=max(1 - step.none, trust * lasted))
        heard_out = now - min(self._over_from, self._falling_from) > LANDING_S
        plain = event.sure and event.confidence > PLAIN
        if not (plain or lasted or (heard_out and (step.none < 0.1 or not move.changed))):
            return None
        real = (move.whole or step.none <= 0.5) if move.changed else (move.stirred or step.fell > SURE_FALL)
        return self._settle(step, grams, event if real else None)

    def _judge(self, move: Move, step: Step, real: float) -> Event:
        """`real` is the probability that there was a move at all. A loss in doubt is told as a fall."""
        if not move.changed:
            return self._fell(move, step.fell)
        by_hand, opposite = (step.placed, step.removed) if move.grams > 0 else (step.removed, step.placed)
        fell, real = step.fell / (step.fell + by_hand), real * (1 - opposite)
        if move.grams > 0 and fell < LIKELY_FALL:
            placed = self._event("placed", move, real * (1 - fell), SURE_PLACEMENT)
            placed = replace(placed, steadiness=move.steadiness, tilt_degrees=move.tilt_degrees)
            return replace(placed, touched=True, gradual=move.gradual, why=move.why_placed())
        if move.grams < 0 and real * (1 - fell) > SURE_LIFT:
            removed = self._event("removed", move, real * (1 - fell), SURE_LIFT)
            return replace(removed, touched=True, why=move.why_removed())
        return self._fell(move, real * fell)

    def _fell(self, move: Move, confidence: float) -> Event:
        sure_from = SURE_FATAL_FALL if self._settings.tower.fatal else SURE_FALL
        if self._early or self._steps[-1].time_s - self._fell_at < CALM_S:
            sure_from = SURE_LIFT if self._settings.tower.fatal else 0.5  # It was sure a moment ago.
        elif not move.lost:
            sure_from = EARLY_FALL
        event = self._event("fell", move, confidence, sure_from)
        # Only players can say whether a piece that is still weighed has fallen.
        sure = event.sure and move.stirred and not (move.came_back or self._unseen)
        return replace(event, sure=sure, unseen=self._unseen, why=move.why_fell(sure))

    def _early_fall(self, step: Step, level: float) -> Event | None:
        if step.fell < SURE_FALL or self._early or self._fall_told or self._unseen:
            return None
        if step.fell < EARLY_FALL and step.time_s - self._falling_from < FLIGHT_S:
            return None
        if (event := self._fell(self._move(level, step.grams - level), step.fell)).sure:
            self._early = replace(event, grams=0.0, final=False)
        return self._early

    def _missed(self, move: Move) -> Event | None:
        event = self._event("placed" if move.grams > 0 else "removed", move, 0.5, sure_from=1.0)
        why = "The weight changed while the scale was not being read."
        return replace(event, touched=False, unseen=True, why=why) if move.changed else None

    def _feel(self, step: Step) -> Event | None:
        """With no weight to go by, a fall is never more than a question."""
        early, self._early, self._unseen = self._early, None, True
        self._settling.restart()
        self._level.forget_drift()
        if early:
            self._fall_told = True
            why = "A piece fell, and the scale went silent before it had weighed how much."
            return replace(early, known_at=step.known_at, sure=False, final=True, unseen=True, why=why)
        likely = step.fell > LIKELY_FELT_FALL[self._settings.tower.rocks]
        if self._fall_told or not likely or step.time_s - self._falling_from < LANDING_S:
            return None
        self._fall_told = True
        event = self._event("fell", self._move(step.grams, 0.0), step.fell, sure_from=1.0)
        return replace(event, touched=False, why="It felt like a fall, but there is no weight to tell by.")

    def _bump(self, step: Step) -> Event | None:
        """Shaking that no move explains. It waits for a rest, and is dropped if none comes in time."""
        began_at, late = self._shaking_from, step.time_s - self._shaking_from > LATEST_S
        if self.stirred_at == step.time_s and not late:
            return None
        self._shaking_from = math.inf
        if late or self._told_at >= began_at - LANDING_S:
            return None
        why = "Something shook the table."
        return Event(event="bumped", at=round(began_at - STEP_S, 3), known_at=step.known_at, why=why)

    def _move(self, level: float, grams: float) -> Move:
        steps = takewhile(lambda step: step.time_s >= self._calm_at, reversed(self._steps))
        return Move(self._settings, list(steps)[::-1], level, grams)

    def _event(self, kind: Kind, move: Move, confidence: float, sure_from: float) -> Event:
        """Its numbers are rounded, since their last digits could depend on how the samples were batched."""
        return Event(
            event=kind,
            at=round(move.at, 3),
            known_at=self._steps[-1].known_at,
            grams=round(move.grams, 3),
            sure=confidence > sure_from,
            confidence=min(round(confidence, 5), 0.99999),
            touched=move.pressed,
            peak_grams=round(move.peak_grams, 1),
        )

    def _settle(self, step: Step, grams: float, event: Event | None) -> Event | None:
        self._level.move_to(step, grams, event.grams if event else 0.0)
        self._settling.reset(step)
        self._early, self._unseen, self._fall_told = None, False, True
        self._calm_at, self._over_from = step.time_s, math.inf
        if event and event.event == "fell" and event.sure:
            self._fell_at = step.time_s
        return event
