import json
from dataclasses import replace
from functools import partial

import pytest

from towerkeeper.config import Config
from towerkeeper.detect import Profile
from towerkeeper.errors import UserError
from towerkeeper.guided import drill_report
from towerkeeper.guided.drill_report import Marks, advice
from towerkeeper.guided.runner import Runner
from towerkeeper.learning.describe import drag_grams
from towerkeeper.learning.fitting import Measured
from towerkeeper.rules import Refused
from towerkeeper.sim import Venue
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper_hw.config import Imu

TIPSY = "tipsy-tower"
GOOD = Profile(game=TIPSY, offset_g=(0.1, 0.0, 0.0), drag_grams=(5.0, 1.0, 0.0), up=(0.0, 0.0, 1.0))


class Drilling:
    def __init__(self, table, game=TIPSY):
        self.table, self.runner, self.remarks = table, Runner(table.service), set()
        self.send("start", game=game)
        self.drill = self.runner.procedure

    def send(self, name, **fields):
        return self.runner.command("drill", name, **fields)

    def go(self, until=lambda drill: False, instead=lambda drill: None):
        """`instead` may give an act to do in place of the step that is due."""
        acted = None
        while self.runner.procedure and not until(self.drill):
            assert self.table.clock.now() < 700
            if self.drill.number != acted and not self.table.simulation.table.busy:
                acted = self.drill.number
                act = instead(self.drill)
                self.table.simulation.do(act) if act else self.send("act", step=acted)
            self.table.wait(0.1)
            self.remarks |= {self.drill.remark} - {""}
        return self.runner.look("drill")


def steps_done(count):
    return lambda drill: len(drill.done) == count


def profiles(table):
    return table.service.learner.profiles


def test_coasters_are_drilled_on_a_cup_and_the_drill_is_a_recording(towerkeeper, tmp_path):
    ran = towerkeeper("drill", "--mock", "--game", "tower-of-power", "--state", tmp_path, "--json")

    assert ran.status == 0, ran.err
    report = json.loads(ran.out)
    assert report["kept"]
    assert ran.err.index("Put a cup on") < ran.err.index("Put a coaster on")
    score = json.loads(towerkeeper("score", tmp_path / "mock/profiles/tower-of-power-drill", "--json").out)
    assert (score["calls"], score["right"]) == (13, report["before"]["right"])


@pytest.mark.parametrize(
    ("number", "act", "remark"),
    [
        (1, {"do": "place", "count": 2}, "where a pawn should go on"),
        (3, {"do": "place"}, "where a pawn should come off"),
    ],
)
def test_a_step_that_is_not_done_as_asked_is_left_out_and_its_round_comes_again(table, number, act, remark):
    drilling = Drilling(table)

    run = drilling.go(steps_done(number), lambda drill: drill.number == number and act)["run"]

    assert any(remark in told for told in drilling.remarks), drilling.remarks
    assert [step.kind for step, _ in drilling.drill.done] == ["place"] * number
    assert (run["left"], len(table.simulation.table.pieces)) == (20 - 1, 1)


def test_a_double_tap_leaves_one_step_out(table):
    drilling = Drilling(table)
    drilling.go(steps_done(2))

    run = drilling.send("strike", step=drilling.drill.number)["run"]

    with pytest.raises(Refused, match="no step to leave out"):
        drilling.send("strike", step=run["number"])
    assert len(drilling.drill.recording.truths()) == 1


def test_a_wire_that_hides_a_pawns_weight_is_measured(set_up):
    venue = Venue.draw(7)
    table = set_up(simulation=partial(Simulation, venue=venue))

    drilling = Drilling(table)
    drilling.send("act", step=0, all=True)
    while (answer := drilling.runner.look("drill"))["under_way"]:
        table.wait(1)

    report, profile = answer["card"], profiles(table).in_force[TIPSY]
    assert report.kept
    assert drag_grams(profile, 1) == pytest.approx(abs(venue.sensors.wire_grams_per_degree), rel=0.2)
    assert "wire drags" in report.advice[0]
    assert table.service.recorder.latest.name == "tipsy-tower-drill"


def test_a_drill_whose_lifts_were_all_swipes_says_so_and_falls_are_called_as_before(table):
    drilling = Drilling(table)
    drilling.go(steps_done(8), instead=lambda drill: drill.step.kind == "lift" and {"do": "knock"})
    report, profile = drill_report.conclude(drilling.drill, Profile(game=TIPSY))
    drilling.send("cancel")
    table.service.learner.apply(TIPSY, lambda _: profile)

    table.start(TIPSY, "Red", "Blue")
    table.take_turns(1)
    table.do("knock")

    assert [note[:21] for note in report.advice[-2:]] == ["Lifts look like falls", "Too few steps were do"]
    assert (table.view.call.kind, table.view.question) == ("fell", None)


def test_a_sensor_that_dies_is_named_and_the_profile_stays_as_it_was(table):
    profiles(table).keep(GOOD)
    drilling = Drilling(table)
    drilling.go(steps_done(1))

    table.simulation.do({"do": "fault", "name": "imu-missing"})
    table.wait(4)
    assert "The tilt sensor is not working. No MPU6050" in drilling.runner.look("drill")["run"]["fault"]
    assert any("tilt sensor" in line for line in table.said)
    table.wait(30)

    answer = drilling.runner.look("drill")
    assert (answer["card"], answer["under_way"], table.view.calibrating) == (None, None, False)
    assert "tilt sensor is not working" in answer["problem"]
    with pytest.raises(UserError, match="needs every sensor"):
        drilling.send("start", game=TIPSY)
    assert profiles(table).in_force[TIPSY] == GOOD


def test_without_an_imu_its_facts_stay_and_a_result_that_does_worse_is_not_kept(set_up, monkeypatch):
    table = set_up(Config(imu=Imu(fitted=False)))
    drilling = Drilling(table)
    drilling.go(steps_done(7))
    with pytest.raises(UserError, match="too few"):
        drill_report.conclude(drilling.drill, GOOD)
    drilling.go(steps_done(8))

    _, profile = drill_report.conclude(drilling.drill, GOOD)
    monkeypatch.setattr(
        drill_report, "measure", lambda *_: Measured(Profile(game=TIPSY, piece_grams=4.9), None)
    )
    report, _ = drill_report.conclude(drilling.drill, GOOD)

    assert (profile.offset_g, profile.drag_grams, profile.up) == (GOOD.offset_g, GOOD.drag_grams, GOOD.up)
    assert not report.kept


def test_a_noisy_scale_is_named_at_the_start(set_up):
    venue = Venue.draw(7)
    noisy = replace(venue, sensors=replace(venue.sensors, noise_pieces=0.8))
    drilling = Drilling(set_up(simulation=partial(Simulation, venue=noisy)))

    drilling.go(lambda drill: drill.remark)

    assert "scale" in drilling.drill.remark


def test_a_shaking_table_and_a_wandering_scale_are_named_and_a_sound_rig_is_not_blamed():
    def notes(wander_grams=None, **facts):
        return " ".join(advice(Measured(Profile(noise_grams=0.05, **facts), wander_grams), 2.0, []))

    assert notes(shaking_share=0.05) == ""
    assert "firmer table" in notes(shaking_share=0.5)
    assert "wanders by 0.7 g" in notes(0.7)


def test_no_number_of_questions_saved_makes_up_for_a_false_fall():
    assert Marks(19, 0, 1, false_falls=1).worse_than(Marks(10, 10, 0, false_falls=0))
    assert not Marks(18, 2, 0, 0).worse_than(Marks(19, 0, 1, 0))


def test_a_newer_profile_is_refused_before_any_step(towerkeeper, tmp_path):
    (file := tmp_path / "mock" / "profiles" / f"{TIPSY}.json").parent.mkdir(parents=True)
    file.write_text('{"format": 2}')

    ran = towerkeeper("drill", "--mock", "--game", TIPSY, "--state", tmp_path)

    assert (ran.status, "Upgrade" in ran.err, ran.out) == (2, True, "")
