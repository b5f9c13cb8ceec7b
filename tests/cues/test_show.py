"""The lights and the buzzer, on games that are called by hand."""

from itertools import groupby
from pathlib import Path

import pytest

from towerkeeper.cues import signals, speech
from towerkeeper.cues.show import Show
from towerkeeper.cues.signals import Status
from towerkeeper.detect import Event, Reading
from towerkeeper.games import Host, installed_games
from towerkeeper.referee.commands import Calibrate, Pause, Play
from towerkeeper.referee.session import Session
from towerkeeper.referee.view import View
from towerkeeper.rules import Fell, Placed, Roll, Settled, Start, Undo

FRAME_S = 0.005
ROUND_OF_TWELVE = [Roll(), Placed()] * 12


class Front:
    """A console, and what it shows."""

    def __init__(self, game="tipsy-tower", *moves, players=2):
        games = installed_games()
        self.session = Session({name: each.judge(each.grams) for name, each in games.items()})
        self.now, self.said, self._view = 0.0, [], View()
        self.show = Show(games)
        if game:
            self.play(Start(game, tuple(f"P{seat + 1}" for seat in range(players)), "P1", 1), *moves)
            self.session.weighing = True
            self.session.wait(Reading(grams=0.0), 3.0, self.now)  # Its zero is taken with those pieces on it.
        self.look()
        self.watch(10)

    def play(self, *moves):
        for move in moves:
            self.session.execute(Play(move), self.now)
            self.look()

    def look(self, view=None):
        before, self._view = self._view, view or self.session.view()
        self.show.see(self._view, self.now)
        if line := speech.news(before, self._view, Host(), speech.Context("teaching")):
            self.said.append(line.text)

    def watch(self, seconds, status=Status.READY, tilt_share=0.0):
        began, self.now = self.now, self.now + seconds
        times = (began + frame * FRAME_S for frame in range(round(seconds / FRAME_S)))
        return [self.show.frame(now, status, tilt_share, holding=False) for now in times]


def lengths(levels):
    """Of each spell for which something was on, in seconds."""
    return [len(list(run)) * FRAME_S for on, run in groupby(levels, bool) if on]


def tones(frames):
    return pytest.approx(lengths(frame.buzzer for frame in frames), abs=1.5 * FRAME_S)


@pytest.mark.parametrize("face", range(1, 7))
def test_a_number_die_tumbles_and_then_stands_on_its_face(face):
    front = Front("tower-of-power")
    front.play(Roll(face=face))

    assert {frame.pips for frame in front.watch(signals.TUMBLE_S)} == {1, 2, 3, 4, 5, 6}
    assert {frame.pips for frame in front.watch(10)[1:]} == {face}


def test_a_seat_past_seven_is_a_six_and_the_rest():
    front = Front("tipsy-tower", *ROUND_OF_TWELVE[:18], players=12)

    assert [pips for pips, _ in groupby(frame.pips for frame in front.watch(2)) if pips] == [6, 4]


def test_a_fall_that_ends_a_turn_is_followed_by_whose_turn_it_is():
    front = Front("tipsy-tower", Roll(), Placed(), Roll())
    front.play(Fell())

    assert tones(front.watch(4)) == [*signals.FALL, *signals.count_out(2)[::2]]


def test_a_fall_that_ends_the_game_is_followed_by_the_loss():
    front = Front("teeter-tower", Placed(), Placed())
    front.play(Fell())
    frames = front.watch(6)

    assert tones(frames) == [*signals.FALL, *signals.LOSS[::2]]
    assert (frames[-1].colour, frames[-1].display) == ("red", "LOSt")


@pytest.mark.parametrize(
    ("before", "call"),
    [([], Roll()), ([Roll(), Placed()], Fell()), ([*ROUND_OF_TWELVE, Roll(), Placed()], Settled())],
    ids=["roll", "fall", "win"],
)
def test_after_an_undo_no_light_or_sound_is_stale(before, call):
    front = Front("tipsy-tower", *before, players=12)
    [as_it_was] = set(front.watch(1))
    front.play(call)
    front.watch(0.2)
    front.play(Undo())
    frames = front.watch(8)

    assert {frame._replace(buzzer=False) for frame in frames} == {as_it_was}
    assert tones(frames) == list(signals.TAKEN_BACK[::2])


def test_a_tower_that_leans_on_the_line_chirps_once():
    front = Front()
    frames = [frame for share in (0.8, 0.7) * 4 for frame in front.watch(0.5, tilt_share=share)]

    assert tones(frames) == list(signals.NEAR_TIP[::2])


def test_no_two_things_that_need_the_players_look_alike():
    def looks(happen):
        front = Front("tipsy-tower", Roll(), Placed())
        happen(front)
        front.look()
        return frozenset((frame.pips, frame.colour, frame.rings) for frame in front.watch(0.75))

    def weighed(event, **more):
        return lambda front: front.session.referee.see(
            Event(event=event, at=1, known_at=1, **more), front.now
        )

    happenings = [
        lambda front: None,
        lambda front: front.show.tipped(front.now),
        lambda front: front.show.fell(front.now),
        lambda front: front.session.execute(Pause(), front.now),
        lambda front: front.session.execute(Calibrate(True), front.now),
        weighed("placed", grams=2),
        weighed("fell", grams=-2, sure=False, confidence=0.6),
    ]

    assert len(set(map(looks, happenings))) == len(happenings)


def test_each_status_has_its_own_colour_and_its_own_number_of_winks_as_the_manual_says():
    manual, seen = (Path(__file__).parents[2] / "docs/troubleshooting.md").read_text(), []
    for status in Status:
        colours = [frame.colour for frame in Front(game=None).watch(signals.WINK_EVERY_S - 1, status)]
        [colour] = set(colours) - {None}
        winks = 0 if all(colours) else len(lengths(colours))
        seen.append((colour, winks))
        assert f"{colour.capitalize()}, {('steady', 'once', 'twice', 'three', 'four')[winks]}" in manual

    assert [len(set(each)) for each in zip(*seen, strict=True)] == [len(Status)] * 2


def test_a_status_never_hides_the_colour_that_was_rolled():
    front = Front("tipsy-tower", Roll(face="green"))

    assert {frame.colour for frame in front.watch(10, Status.SENSOR_MISSING)} == {"green"}
