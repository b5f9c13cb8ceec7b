import json
import os
from contextlib import suppress
from dataclasses import replace

import pytest

from towerkeeper.cli import drill as command
from towerkeeper.config import Config
from towerkeeper.detect import Profile
from towerkeeper.drill import card
from towerkeeper.drill.bench import sit
from towerkeeper.drill.card import Marks, conclude
from towerkeeper.drill.findings import advice
from towerkeeper.errors import UserError
from towerkeeper.games import find_game
from towerkeeper.service.drilling import new_drill
from towerkeeper.service.tuning import Tuning
from towerkeeper.sim import Venue
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import save_calibration
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.rig import Rig

TIPSY = "tipsy-tower"


class Enough(Exception):
    pass


def drilled(simulation, instead=(), until=lambda drill: False, game=TIPSY):
    """A drill, and its remarks. `instead` has what is done in place of a step, by number."""
    game, instead, remarks = find_game(game), dict(instead), {}
    drill, pupil = new_drill(Tuning(Config(), simulation.calibration), game), simulation.pupil(game)
    as_asked = pupil.do
    pupil.do = lambda step: (
        simulation.do(instead[drill.number]) if drill.number in instead else as_asked(step)
    )

    def person(drill):
        remarks[drill.remark] = drill.step and drill.step.action
        if until(drill):
            raise Enough
        pupil.follow(drill)

    with Rig(Config(), simulation.ports) as rig, suppress(Enough):
        sit(drill, rig, simulation.ports.clock, lambda: person)
    return drill, {remark: action for remark, action in remarks.items() if remark}


@pytest.fixture
def simulation():
    return Simulation(Config(), VirtualClock())


def test_a_simulated_person_does_the_drill_and_the_service_uses_its_profile(towerkeeper, tmp_path, set_up):
    game = "teeter-tower"
    ran = towerkeeper("drill", "--mock", "--game", game, "--state", tmp_path, "--json")

    assert ran.status == 0, ran.err
    report = json.loads(ran.out)
    assert report["kept"]
    assert report["after"]["right"] >= 40
    assert "Report card" in ran.err
    recording = tmp_path / "mock" / "profiles" / f"{game}-drill"
    assert json.loads(towerkeeper("score", recording, "--json").out)["right"] == report["before"]["right"]
    assert set_up().core.tuning.profile(find_game(game)).noise_grams


def test_coasters_are_drilled_on_a_cup(simulation):
    drill, remarks = drilled(simulation, until=lambda drill: len(drill.done) == 5, game="tower-of-power")

    assert [done.step.piece for done in drill.done] == ["cup", *["coaster"] * 4]
    assert (remarks, [piece.kind for piece in simulation.table.pieces]) == ({}, ["cup"])


@pytest.mark.parametrize(
    ("number", "act", "remark"),
    [
        (1, {"do": "place", "count": 2}, "where a pawn should go on"),
        (2, {"do": "lift"}, "where a pawn should go on"),
        (3, {"do": "place"}, "where a pawn should come off"),
        (4, {"do": "drop"}, "may lie on the plate"),
    ],
)
def test_a_step_that_is_not_done_as_asked_is_left_out_and_its_bout_comes_again(
    simulation, number, act, remark
):
    drill, remarks = drilled(simulation, {number: act}, until=lambda drill: len(drill.done) == number)

    assert any(remark in told for told in remarks), remarks
    assert [done.bout for done in drill.done] == [0] * (number - 1) + [1]
    assert drill.left == 42 - 1
    assert (len(simulation.table.pieces), simulation.table.on_plate) == (1, [])


def test_a_lift_in_place_of_a_knock_is_remarked_on_and_can_be_left_out(simulation):
    drill, remarks = drilled(simulation, {4: {"do": "lift"}}, until=lambda drill: len(drill.done) == 4)
    drill.strike()

    assert list(remarks) == ["That looked like a lift. If it was one, leave it out."]
    assert [truth.action for truth in drill.sitting().lesson.truths] == ["place", "place", "lift"]
    with pytest.raises(UserError, match="too few"):
        conclude(drill.sitting())


def test_the_card_names_a_wire_that_drags_and_marks_no_call_that_was_learnt_from(monkeypatch):
    venue = Venue.draw(1)
    sensors = replace(venue.sensors, wire_grams_per_degree=0.12, hum_pieces=0, noise_pieces=0.02)
    simulation = Simulation(Config(), VirtualClock(), venue=replace(venue, sensors=sensors))
    drill, _ = drilled(simulation, until=lambda drill: len(drill.done) == 22)
    taught, marked, learn, play = {}, [], card.learn, card.play

    def learning(game, lessons):
        profile = learn(game, lessons)
        taught[repr(profile)] = set(lessons[0].truths)
        return profile

    def playing(lesson, profile):
        marked.append(len(lesson.truths))
        assert not taught.get(repr(profile), set()) & set(lesson.truths)
        return play(lesson, profile)

    monkeypatch.setattr(card, "learn", learning)
    monkeypatch.setattr(card, "play", playing)
    report, _ = conclude(drill.sitting())

    assert sum(marked) == len(drill.done)
    assert any("wire drags" in note for note in report.advice)


def test_a_wire_that_hides_a_pawns_weight_costs_no_step_and_is_measured():
    simulation = Simulation(Config(), VirtualClock(), venue=Venue.draw(7))
    drill, remarks = drilled(simulation, until=lambda drill: len(drill.done) == 18)
    lesson = drill.sitting().lesson

    assert any(done.step.action == "place" and not done.changes for done in drill.done)
    assert (drill.left, [remark for remark in remarks if "left out" in remark]) == (42 - 18, [])
    assert lesson.truths[0].net_grams == pytest.approx(simulation.grams[TIPSY]["pawn"], rel=0.1)
    [note] = advice(card.learn(TIPSY, [lesson]), 1.3, [])
    true_grams = 10 * abs(simulation.venue.sensors.wire_grams_per_degree)
    assert float(note.split()[4]) == pytest.approx(true_grams, rel=0.2)


def test_a_step_that_a_noisy_scale_hides_is_not_put_down_to_the_wire():
    simulation = Simulation(Config(), VirtualClock(), venue=Venue.draw(45))
    drill, remarks = drilled(simulation, until=lambda drill: drill.number == 3)

    assert all(done.changes for done in drill.done)
    assert "g of noise" in next(iter(remarks))


def test_a_shaking_table_is_named_and_a_sound_rig_is_not_blamed():
    assert advice(Profile(noise_grams=0.05, shaking_share=0.05), 2.0, []) == []
    [note] = advice(Profile(noise_grams=0.05, shaking_share=0.5), 2.0, [])
    assert "firmer table" in note


def test_a_profile_that_does_worse_is_not_kept(towerkeeper, tmp_path, monkeypatch):
    monkeypatch.setattr(card, "learn", lambda game, _: Profile(game=game, piece_grams=30))

    ran = towerkeeper("drill", "--mock", "--game", TIPSY, "--state", tmp_path)

    assert (ran.status, "is not kept" in ran.out) == (1, True)
    assert not (tmp_path / "mock" / "profiles" / f"{TIPSY}.json").exists()


def test_no_number_of_questions_saved_makes_up_for_a_false_fall():
    assert Marks(41, 0, 1, false_falls=1).worse_than(Marks(22, 20, 0, false_falls=0))
    assert not Marks(40, 2, 0, 0).worse_than(Marks(41, 0, 1, 0))


def test_in_a_terminal_a_person_skips_a_step_and_stops(towerkeeper, tmp_path, simulation, monkeypatch):
    keys, typing = os.pipe()
    os.write(typing, b"\n")
    read_keys, pupil, done = command._read_keys, simulation.pupil(find_game(TIPSY)), set()

    def person(run):
        if run.number not in done:
            done.add(run.number)
            if run.number == 3:
                raise KeyboardInterrupt
            os.write(typing, b"s\n") if run.number == 2 else pupil.do(run.step)
        read_keys(run)

    monkeypatch.setattr(command, "_read_keys", person)
    monkeypatch.setattr(command, "real_ports", lambda _: simulation.ports)
    monkeypatch.setattr(Rig, "start", lambda _: None)
    uncalibrated = towerkeeper("drill", "--game", TIPSY, "--state", tmp_path)
    save_calibration(tmp_path, simulation.calibration)
    with os.fdopen(keys) as stdin, os.fdopen(typing, "w"):
        monkeypatch.setattr("sys.stdin", stdin)
        ran = towerkeeper("drill", "--game", TIPSY, "--state", tmp_path)

    assert (uncalibrated.status, "Calibrate first" in uncalibrated.err) == (2, True)
    assert "Take off each pawn" in ran.out
    assert (ran.status, "The profile is as it was" in ran.err) == (2, True)
    assert not (tmp_path / "profiles").exists()


def test_a_newer_profile_is_refused_before_any_step(towerkeeper, tmp_path):
    (file := tmp_path / "mock" / "profiles" / f"{TIPSY}.json").parent.mkdir(parents=True)
    file.write_text('{"format": 2}')

    ran = towerkeeper("drill", "--mock", "--game", TIPSY, "--state", tmp_path)

    assert (ran.status, "Upgrade" in ran.err, ran.out) == (2, True, "")
