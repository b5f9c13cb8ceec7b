"""Internal: turns evidence into events: early if it is surely a fall, else once the weight has settled."""

from collections import deque
from typing import NamedTuple

from msgspec.structs import replace

from towerkeeper.detect.events import Event, Kind, Tower
from towerkeeper.detect.evidence import Evidence, Measures, Stage
from towerkeeper.detect.lookback import Lookback
from towerkeeper.detect.losses import fumble, hidden_drop, loss_in_flight, step_under_hand
from towerkeeper.detect.measure import around_drop, under_hand
from towerkeeper.detect.model import Opinion, shipped, weigh
from towerkeeper.detect.signal.settling import CHANGE_PIECES, STIR_PIECES, Held

FALL_ODDS, FATAL_ODDS = 3.5, 4.6
"""A fall is sure at these log-odds, 97%, and at 99% where it ends the game."""

GRIPPED_ODDS = 1.0
"""There it takes so much more under a hand. Hands differ more than a fit can know, and some mimic a fall."""

EARLY_ODDS = 1.0
"""And so much more before the weight has settled, if a fast scale puts the question again and again."""

LIFT_ODDS = 2.2
"""A lift is sure at 90%. A fall that is taken for one is put right with a press.

That is if a hand was felt. Without one it takes as much as a fall does, since a cloth can hide any landing.
"""

HIDDEN_ODDS = 1.4
"""Where no weight went, a fall is asked about from a chance of 20%. Most such calls are placements."""

LOUD_RING = 2.8
"""A placement that ends in a `ring` this loud, 15 sigmas, is asked about at any odds: part of it may have
fallen, and the weight will never show that."""

SHAKEN_ODDS = -0.5
"""Where the scale did not even stir, from 62%. Rooms hold more kinds of knock than any fit has met."""

FELT_ODDS = {True: 2.0, False: -2.0}
"""With no scale, from 12% on a tower that rocks. Under a stack the IMU feels every knock on the table alike,
so there from 88%."""

GRIP = 0.3
"""The `grip` from which a hand was on the tower. A knock is over sooner."""

SLOPING = 0.5
"""From this share of the tip angle, a pawn may creep to the edge and drop."""

GUESS = 0.5
"""The confidence of a call that no evidence could be measured for."""

AGAIN_S = 0.02
"""Evidence is not measured again any sooner."""

KEEP_EVIDENCE = 256
"""Enough for the last few calls, which is as far back as players correct."""

NO_PIECE = "The weight seems to have changed, but not as it does for a piece."
CAME_BACK = "A piece seemed to fall, but the weight came back: it may lie on the plate."


class Finding(NamedTuple):
    evidence: Evidence
    opinion: Opinion

    @property
    def gripped(self) -> bool:
        return self.evidence.measures.get("grip", 0.0) > GRIP

    @property
    def rang(self) -> bool:
        return self.evidence.measures.get("ring", 0.0) > LOUD_RING


class Caller:
    def __init__(self, tower: Tower) -> None:
        self._model = shipped(tower.rocks)
        self._tower = tower
        self.evidence: deque[Evidence] = deque(maxlen=KEEP_EVIDENCE)

    def early(self, past: Lookback) -> Event | None:
        """The first line of a fall, while the pieces may still be in the air."""
        if self.evidence and past.now - self.evidence[-1].known_at < AGAIN_S:
            return None
        if drop := loss_in_flight(past):
            found = self._weigh("going", drop.left_at, past.now, around_drop(past, drop))
        elif drop := fumble(past):
            found = self._weigh("kept", drop.left_at, past.now, _kept(past, 0.0) | around_drop(past, drop))
        else:
            return None
        if not self.is_fall(found, EARLY_ODDS * past.tape.fast):
            return None
        past.stir.fumbled = found.evidence.stage == "kept"
        past.stir.fall = replace(self._fell(found, 0.0), final=False)
        return past.stir.fall

    def settled(self, past: Lookback, held: Held) -> Event | None:
        stir, grams = past.stir, held.grams
        changed = abs(grams) >= CHANGE_PIECES * past.settings.piece_grams
        if stir.fall is not None:
            return self._end_fall(past, stir.fall, grams, changed)
        if changed and stir.unseen:
            why = "The weight changed while the scale was not being read."
            return replace(_guess(past, grams, why), unseen=True)
        if changed and grams < 0:
            loss = self._loss(past, held)
            return loss if held.clear else doubted(loss, NO_PIECE)
        if changed and not held.clear:
            return _guess(past, grams, NO_PIECE)
        found = None if stir.unseen else self._hidden(past, grams, changed)
        if found and (found.opinion.odds > -HIDDEN_ODDS or (changed and found.rang)):
            fall = self._fell(found, grams)
            # Only players can say whether a piece that is still weighed has fallen.
            return doubted(fall, CAME_BACK) if "dip" in found.evidence.measures else fall
        if not changed:
            return None
        confidence = held.confidence * (1 - (found.opinion.fall if found else 0.0))
        placed = _by_hand("placed", past.arrival(grams), past, grams, confidence, "The weight rose and held.")
        return replace(placed, gradual=held.gradual)

    def shaking(self, stage: Stage, at: float, now: float, measures: Measures) -> Event | None:
        """A fall that only the IMU can speak for is never more than a question."""
        found = self._weigh(stage, at, now, measures)
        if found.opinion.odds < -(FELT_ODDS[self._tower.rocks] if stage == "felt" else SHAKEN_ODDS):
            return None
        but = "there is no weight to tell by" if stage == "felt" else "the weight is as it was"
        why = _sentence(found.opinion.reasons(True) or ["it felt like a fall"], f", but {but}")
        return replace(self._fell(found, 0.0), sure=False, why=why)

    def is_fall(self, found: Finding, more_odds: float = 0.0) -> bool:
        """Beyond asking."""
        odds = FATAL_ODDS + GRIPPED_ODDS * found.gripped if self._tower.fatal else FALL_ODDS
        return found.opinion.odds >= odds + more_odds

    def is_lift(self, found: Finding) -> bool:
        """Likewise. Off a slope or on a slow scale a pawn can go with no sign, so there it takes a hand."""
        measures = found.evidence.measures
        signless = self._tower.rocks and (measures.get("slope", 0.0) > SLOPING or "fading" in measures)
        if signless and not found.gripped:
            return False
        return found.opinion.odds <= -(LIFT_ODDS if found.gripped else FALL_ODDS)

    def _weigh(self, stage: Stage, at: float, now: float, measures: Measures) -> Finding:
        evidence = Evidence(stage, at, now, measures)
        self.evidence.append(evidence)
        return Finding(evidence, weigh(evidence, self._model))

    def _gone(self, past: Lookback, grams: float) -> Finding | None:
        if (drop := past.drop(0.0, grams)) is None:
            return None
        hand = under_hand(past)
        drops = filter(None, (step_under_hand(past, drop), drop))
        findings = [
            self._weigh("gone", one.left_at, past.now, around_drop(past, one) | hand) for one in drops
        ]
        return max(findings, key=lambda found: found.opinion.odds)

    def _loss(self, past: Lookback, held: Held) -> Event:
        grams = held.grams
        if (found := self._gone(past, grams)) is None:
            return _guess(past, grams, "The weight went, and how is not clear.")
        if not self.is_lift(found):
            return self._fell(found, grams)
        why = _sentence(found.opinion.reasons(False) or ["the weight was taken up"])
        return _by_hand(
            "removed", found.evidence.at, past, grams, held.confidence * (1 - found.opinion.fall), why
        )

    def _hidden(self, past: Lookback, grams: float, gained: bool) -> Finding | None:
        """A fall that the weight does not show: the piece landed on the plate, or another was put on."""
        piece, measures = past.settings.piece_grams, _kept(past, grams)
        if drop := (None if gained else past.dip()):
            measures["dip"] = drop.grams / piece
        if drop := drop or hidden_drop(past, grams, gained):
            measures |= around_drop(past, drop)
        elif not (past.settings.tower.rocks and past.peak_grams() > STIR_PIECES * piece):
            return None
        at = drop.left_at if drop else past.since_s
        return self._weigh("kept", at, past.now, measures | under_hand(past))

    def _end_fall(self, past: Lookback, first: Event, grams: float, changed: bool) -> Event:
        stir = past.stir
        last = replace(first, known_at=past.now, grams=grams, final=True, unseen=stir.unseen)
        if stir.unseen or not (changed or stir.fumbled):
            return doubted(last, first.why if changed else CAME_BACK)
        # With all of it in view, the early line may turn out hasty. To end a game, it must still be sure.
        found = self._gone(past, grams) if changed and grams < 0 else None
        if found is None or (self.is_fall(found) if self._tower.fatal else found.opinion.odds >= 0):
            return last
        return replace(self._fell(found, grams), at=first.at)

    def _fell(self, found: Finding, grams: float) -> Event:
        evidence, opinion = found
        sure = self.is_fall(found)
        signs, doubts = opinion.reasons(True) or ["weight left the tower"], opinion.reasons(False)
        return Event(
            event="fell",
            at=evidence.at,
            known_at=evidence.known_at,
            grams=grams,
            sure=sure,
            confidence=opinion.fall,
            touched=found.gripped,
            why=_sentence(signs) if sure or not doubts else _sentence(signs[:1], f", but {doubts[0]}"),
        )


def _kept(past: Lookback, grams: float) -> Measures:
    return {"gain": min(max(grams / past.settings.piece_grams, 0.0), 1.0)}


def _by_hand(kind: Kind, at: float, past: Lookback, grams: float, confidence: float, why: str) -> Event:
    return Event(
        event=kind, at=at, known_at=past.now, grams=grams, confidence=confidence, touched=True, why=why
    )


def _guess(past: Lookback, grams: float, why: str) -> Event:
    kind: Kind = "placed" if grams > 0 else "removed"
    return doubted(Event(event=kind, at=past.began_at, known_at=past.now, grams=grams), why)


def doubted(event: Event, why: str) -> Event:
    return replace(event, sure=False, confidence=min(event.confidence, GUESS), why=why)


def _sentence(reasons: list[str], ending: str = "") -> str:
    words = ", and ".join(reasons[:2])
    return f"{words[0].upper()}{words[1:]}{ending}."
