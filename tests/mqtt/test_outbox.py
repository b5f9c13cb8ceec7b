import asyncio
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from towerkeeper.detect import Event
from towerkeeper.games import advance
from towerkeeper.games.verdicts import Ask
from towerkeeper.mqtt.events import EVENT_TYPES, GameEvents
from towerkeeper.mqtt.outbox import FRESH_S, MAX_EVENTS, Outbox
from towerkeeper.mqtt.topics import table_id
from towerkeeper.referee.call_log import LoggedCall
from towerkeeper.referee.view import Question, View
from towerkeeper.rules import Fell, Placed, Settled, Start, Undo
from towerkeeper_hw.clock import VirtualClock

START = Start("tipsy-tower", ("Red", "Blue"))
PLAYING = View(state=advance(None, START).state, serial=1, moves=1, call=LoggedCall(0, (START,), "api", ""))
OVER = replace(PLAYING, state=PLAYING.state.won_by(["Red"]))


def sensed(kind, **fields):
    return Event(event=kind, at=0, known_at=0, **fields)


def called(*moves, view=PLAYING):
    return replace(view, moves=1 + len(moves), call=LoggedCall(1, moves, "sensor", ""))


def told(view, *update):
    moments = GameEvents(view)
    kinds = [fields["event_type"] for each in update for fields in moments.of(each)]
    assert set(kinds) <= set(EVENT_TYPES)
    return kinds


def test_a_fall_raises_one_alert_however_many_lines_it_takes():
    fall = [sensed("fell", sure=False, final=False), *[sensed("fell", final=False)] * 2, sensed("fell")]
    assert told(PLAYING, sensed("tipped"), *fall, *fall) == ["tipped", "falling", "falling"]


@pytest.mark.parametrize("view", [View(), replace(PLAYING, paused=True), OVER])
def test_setting_up_and_clearing_away_raise_no_alert(view):
    assert told(view, sensed("tipped"), sensed("fell")) == []


def test_a_doubtful_fall_raises_no_alert_and_its_question_is_told_once():
    asking = replace(PLAYING, question=Question(1, Ask("Did a pawn fall?", ())))
    assert told(PLAYING, sensed("fell", sure=False), asking, replace(asking, saved=False)) == ["question"]


def test_a_call_is_told_once_for_each_kind_of_move_in_it():
    assert told(PLAYING, called(Placed(), Fell())) == ["placed", "fell"]
    assert told(PLAYING, called(Undo(), Undo())) == ["undo"]
    assert told(PLAYING, called(Settled(), view=OVER)) == ["move", "over"]
    assert told(PLAYING, replace(PLAYING, serial=2)) == ["start"]


def test_a_resumed_games_last_call_is_no_news():
    assert told(called(Fell()), replace(called(Fell()), paused=True)) == []


def drained(fill):
    async def run():
        clock = VirtualClock()
        outbox = Outbox(PLAYING, clock.now)
        fill(outbox, clock)
        await asyncio.sleep(0)
        outbox.close()
        letters = []
        while message := await outbox.take():
            letters.append(message)
        return letters

    return asyncio.run(run())


def test_a_backlog_is_the_latest_state_and_only_so_many_events():
    def flood(outbox, _):
        for moves in range(2, 5001):
            outbox.add(replace(called(Placed()), moves=moves))

    state, *events = drained(flood)
    assert (state.fields["moves"], len(events)) == (5000, MAX_EVENTS)


def test_an_event_that_waited_too_long_is_dropped():
    def dawdle(outbox, clock):
        outbox.add(called(Fell()))
        clock.sleep(FRESH_S + 0.1)
        outbox.add(called(Undo(), Undo()))

    assert [message.fields.get("event_type") for message in drained(dawdle)] == [None, "undo"]


@given(st.sets(st.text(min_size=1, max_size=64) | st.text("aA1-_ /", min_size=1, max_size=3), max_size=8))
@example({"bar-1", "Bar 1", "bar 1", "bar/1", table_id("Bar 1"), "赤", "青", "$SYS", "#", "+"})
def test_any_names_make_safe_topics_that_stay_distinct(names):
    ids = {table_id(name) for name in names}
    assert len(ids) == len(names)
    assert all(re.fullmatch("[a-z0-9_-]+", each) for each in ids)


def test_a_tables_topic_never_changes():
    assert [table_id(name) for name in ("corner-2", "Caf\xe9 2")] == ["corner-2", "cafe-2_778ebf28"]
