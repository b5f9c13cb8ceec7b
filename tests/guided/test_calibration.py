import pytest
from msgspec.structs import replace

from benchmarks.calibration import PIECE_SHARE, SCALE_SHARE, trial
from towerkeeper.config import Config
from towerkeeper.errors import UserError
from towerkeeper.games import find_game
from towerkeeper.guided.calibration import CalibrationProcedure
from towerkeeper.guided.calibration_steps import read_amount
from towerkeeper.guided.fitness import fitness
from towerkeeper.guided.procedure import Step
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.sim.mock.user import SimulatedUser
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.config import Imu, ScaleSection
from towerkeeper_hw.rig import Rig

EARLIER = Calibration(
    counts_per_gram=1000, noise_grams=0.05, grams={"tipsy-tower": {"pawn": 1.5}}, tip_degrees=17
)


class Workshop:
    def __init__(self, config, game, previous, seed=3):
        self.clock = VirtualClock()
        self.simulation = Simulation(config, self.clock, seed)
        self.rig = Rig(config, self.simulation.chips.ports)
        while not self.rig.ready:
            self.rig.collect(0.1)
        self.procedure = CalibrationProcedure([find_game(game)], previous or Calibration(), self.rig.health)
        self.user = SimulatedUser(self.simulation, self.procedure)

    def wait_until(self, condition):
        while not condition():
            self.rig.use_imu(self.procedure.imu_place)
            for batch in self.rig.collect(0.1):
                self.procedure.feed(batch.samples)
            self.procedure.advance(self.clock.now(), "")

    def act(self):
        tips, answer = self.procedure.step.kind == "tip", self.user.act()
        self.wait_until(lambda: tips or not self.simulation.table.busy)
        return self.measure(answer)

    def follow(self, until=None):
        while (step := self.procedure.step) and step.kind != until:
            self.act()
        return self.procedure.result

    def do(self, act, wait_s=0.0, **fields):
        self.simulation.do({"do": act, **fields})
        until = self.clock.now() + wait_s
        self.wait_until(lambda: self.clock.now() >= until)

    def measure(self, answer=""):
        procedure, number = self.procedure, self.procedure.number
        procedure.measure(read_amount(procedure.step, answer), self.clock.now())
        self.wait_until(lambda: not procedure.measuring)
        if procedure.remark:
            raise UserError(procedure.remark)
        return procedure.outcomes[number]


@pytest.fixture
def workshop():
    opened = []

    def open_one(game="tipsy-tower", previous=None, **config):
        opened.append(Workshop(Config(**config), game, previous))
        return opened[-1]

    yield open_one
    for each in opened:
        each.rig.close()


def test_a_random_rig_is_calibrated_and_then_referees_a_game():
    result = trial(seed=3)

    assert result.scale_error < SCALE_SHARE
    assert result.piece_error < PIECE_SHARE < result.guess_error
    assert result.tip_error_degrees < 1.5
    assert result.game.misses == []


@pytest.mark.parametrize("fault", ["scale-spikes", "scale-slow"])
def test_a_rough_scale_is_calibrated_too(workshop, fault):
    shop = workshop()
    shop.do("fault", name=fault)

    result = shop.follow()

    assert result.counts_per_gram == pytest.approx(shop.simulation.chips.counts_per_gram, rel=SCALE_SHARE)
    assert result.grams["tipsy-tower"]["pawn"] == pytest.approx(2, rel=PIECE_SHARE)
    assert 0.01 < result.noise_grams < 0.15


def test_no_mass_is_refused_and_the_step_can_be_tried_again(workshop):
    shop = workshop(previous=EARLIER)
    shop.follow(until="mass")

    with pytest.raises(UserError, match="no mass on the plate"):
        shop.measure("100")
    assert shop.procedure.result == EARLIER
    shop.do("load", 3, grams=12 * 7.5)
    shop.measure("12 x euro-1")
    assert shop.procedure.result.counts_per_gram == pytest.approx(
        shop.simulation.chips.counts_per_gram, rel=0.002
    )


@pytest.mark.parametrize(("kind", "act"), [("zero", "restless"), ("mass", "rest")])
def test_a_moving_plate_is_refused(workshop, kind, act):
    shop = workshop()
    shop.follow(until=kind)
    shop.do("load", 5, grams=100)
    shop.do(act, 1, seconds=30)

    with pytest.raises(UserError, match="plate keeps moving"):
        shop.measure("100")


def test_with_no_imu_a_shaky_zero_is_found_out_at_the_next_step(workshop):
    shop = workshop(imu=Imu(fitted=False))
    shop.do("restless", 2, seconds=8)
    shop.measure()
    shop.do("load", 12, grams=100)

    with pytest.raises(UserError, match="moving when it was zeroed"):
        shop.measure("100")
    assert shop.procedure.step.kind == "zero"


def test_an_overload_is_refused(workshop):
    shop = workshop()
    shop.follow(until="mass")
    shop.do("load", 5, grams=5000, count=3)

    with pytest.raises(UserError, match="overload"):
        shop.measure("15 kg")


@pytest.mark.parametrize(
    ("fault", "cause"), [("scale-missing", "NAU7802"), ("scale-stuck", "stuck"), ("scale-noisy", "wire")]
)
def test_a_broken_scale_is_named(workshop, fault, cause):
    shop = workshop()
    shop.do("fault", name=fault)

    with pytest.raises(UserError, match=cause):
        shop.measure()


def test_a_handful_that_is_absent_or_miscounted_is_refused(workshop):
    shop = workshop()
    shop.follow(until="handful")

    with pytest.raises(UserError, match="has not changed"):
        shop.measure("12")
    shop.do("load", 3, grams=24)
    with pytest.raises(UserError, match="Count again"):
        shop.measure("1")
    shop.measure("10")
    assert shop.procedure.result.grams["tipsy-tower"]["pawn"] == pytest.approx(2.4, rel=0.005)


@pytest.mark.parametrize("skipped_grams", [0, 43])
def test_pieces_whose_step_was_skipped_are_not_weighed_with_the_next(workshop, skipped_grams):
    shop = workshop("teeter-tower")
    shop.follow(until="handful")
    if skipped_grams:
        shop.do("load", 8, grams=skipped_grams)

    shop.procedure.skip()

    assert shop.follow().grams["teeter-tower"]["tile"] == pytest.approx(9, rel=PIECE_SHARE)


def test_a_skip_while_pieces_are_still_going_on_skips_the_weighings_that_would_build_on_them(workshop):
    shop = workshop("teeter-tower")
    shop.follow(until="handful")
    shop.do("load", 2, grams=43)

    shop.procedure.skip()

    assert shop.follow().grams == {}


def test_a_skip_just_after_a_bump_skips_one_step(workshop):
    shop = workshop("teeter-tower")
    shop.follow(until="handful")
    shop.do("bump", 2)

    shop.procedure.skip()

    assert shop.follow().grams["teeter-tower"]["tile"] == pytest.approx(9, rel=PIECE_SHARE)


def test_drift_during_a_search_of_the_box_is_not_weighed(workshop):
    shop = workshop()
    shop.follow(until="handful")
    for _ in range(4):
        shop.do("warm", seconds=400)
    shop.do("wait", 200, seconds=1)
    shop.do("load", 3, grams=2)

    shop.measure("1")

    assert shop.procedure.result.grams["tipsy-tower"]["pawn"] == pytest.approx(2, rel=PIECE_SHARE)


def test_the_tip_angle_is_where_the_tower_is_held(workshop):
    shop = workshop(scale=ScaleSection(fitted=False))
    shop.follow(until="tip")

    with pytest.raises(UserError, match="did not tip"):
        shop.measure()
    shop.do("tip", degrees=19, seconds=5)
    shop.measure()
    assert shop.procedure.result == Calibration(tip_degrees=shop.procedure.result.tip_degrees)
    assert shop.procedure.result.tip_degrees == pytest.approx(19, abs=1.5)


def test_skipped_steps_keep_their_earlier_values(workshop):
    gain = round(workshop().simulation.chips.counts_per_gram)
    shop = workshop("tower-of-power", replace(EARLIER, counts_per_gram=gain), imu=Imu(fitted=False))
    shop.procedure.skip()

    result = shop.follow()

    assert shop.procedure.outcomes[:2] == [None, None]
    assert (result.counts_per_gram, result.tip_degrees) == (gain, 17)
    assert result.grams.keys() == {"tipsy-tower", "tower-of-power"}


def test_pieces_are_not_weighed_on_a_scale_that_was_never_calibrated(workshop):
    shop = workshop()

    shop.procedure.skip()

    assert shop.procedure.step.kind == "upright"


def test_an_accelerometers_offset_does_not_change_the_tip_angle():
    angles = []
    for offset in (0, 0.5):
        shop = Workshop(Config(scale=ScaleSection(fitted=False)), "tipsy-tower", None)
        shop.simulation.chips.imu.offset_g = offset
        shop.do("fault", name="imu-offset")
        with shop.rig:
            angles.append(shop.follow().tip_degrees)

    assert angles[1] == pytest.approx(angles[0], abs=0.2)


def test_of_two_imus_the_towers_is_asked_for_the_tip(workshop):
    shop = workshop(imu=Imu(tower_address=0x69))
    shop.do("fault", name="imu-misplaced")
    shop.follow(until="upright")

    with pytest.raises(UserError, match="Plug in the IMU on the tower"):
        shop.measure()
    shop.do("repair", 1)
    assert shop.follow().tip_degrees == pytest.approx(14, abs=1.5)


def test_a_drifting_scale_is_blamed_and_not_the_plate(workshop):
    shop = workshop()
    shop.do("fault", name="scale-drifting")

    with pytest.raises(UserError, match="drifting"):
        shop.measure()


@pytest.mark.parametrize(("typed", "previous"), [("20", None), ("2 kg", EARLIER)], ids=["first", "again"])
def test_a_mass_typed_tenfold_wrong_is_questioned_and_can_be_corrected(workshop, typed, previous):
    shop = workshop(previous=previous)
    shop.follow(until="mass")
    shop.do("load", 3, grams=200)

    with pytest.raises(UserError, match=r"Is that really 20+ g\?.* about [123]\d\d g"):
        shop.measure(typed)
    assert not shop.procedure.changed
    shop.measure("200")
    assert shop.procedure.result.counts_per_gram == pytest.approx(
        shop.simulation.chips.counts_per_gram, rel=0.002
    )


def insist_on_a_mass_of_a_kilogram(shop):
    shop.follow(until="mass")
    shop.do("load", 3, grams=100)
    with pytest.raises(UserError, match="Is that really"):
        shop.measure("1000")
    shop.measure("1 kg")


def test_a_questioned_mass_is_taken_if_it_is_given_again_and_the_pawns_then_point_back_to_it(workshop):
    shop = workshop()
    insist_on_a_mass_of_a_kilogram(shop)

    with pytest.raises(UserError, match="known mass may have been mistyped"):
        shop.follow()


def test_the_step_just_done_is_done_again_with_the_plate_as_it_is(workshop):
    shop = workshop("teeter-tower")
    shop.follow(until="handful")
    shop.do("load", 3, grams=36)
    assert shop.measure("12") == "3.00 g each."

    shop.procedure.redo(shop.procedure.last)

    assert shop.procedure.result.grams == {}
    assert shop.measure("10") == "3.60 g each."
    assert shop.follow().grams["teeter-tower"]["tile"] == pytest.approx(9, rel=PIECE_SHARE)


def test_a_mass_that_is_done_again_at_the_end_mends_the_pieces_without_weighing_them_again(workshop):
    shop = workshop()
    shop.follow(until="mass")
    shop.do("load", 3, grams=100)
    shop.measure("200")
    assert shop.follow().grams["tipsy-tower"]["pawn"] == pytest.approx(4, rel=PIECE_SHARE)

    shop.procedure.redo(1)
    kinds = []
    while step := shop.procedure.step:
        kinds.append(step.kind)
        shop.act()

    assert kinds == ["zero", "mass"]
    assert shop.procedure.result.grams["tipsy-tower"]["pawn"] == pytest.approx(2, rel=PIECE_SHARE)
    assert shop.procedure.result.tip_degrees


def test_one_weighing_is_done_again_from_an_empty_plate_and_the_others_stay(workshop):
    shop = workshop("teeter-tower")
    while shop.procedure.step.piece != "capstone-die":
        shop.act()
    found = shop.procedure.outcomes

    shop.procedure.redo(3)

    assert shop.procedure.outcomes[4:6] == found[4:6]
    again = []
    while step := shop.procedure.step:
        again.append(step.piece)
        shop.act()
    assert again == [None, "die", "capstone-die"]
    grams = shop.procedure.result.grams["teeter-tower"]
    assert grams == pytest.approx(shop.simulation.grams["teeter-tower"], rel=PIECE_SHARE)


def test_a_run_that_is_resumed_zeroes_again_and_weighs_only_what_is_left(workshop):
    earlier, shop = workshop("teeter-tower"), workshop("teeter-tower")
    while earlier.procedure.step.piece != "capstone-die":
        earlier.act()

    shop.procedure.resume(earlier.procedure)

    left = []
    while step := shop.procedure.step:
        left.append(step.piece)
        shop.act()
    assert left == [None, "capstone-die"]
    grams = shop.procedure.result.grams["teeter-tower"]
    assert grams == pytest.approx(shop.simulation.grams["teeter-tower"], rel=PIECE_SHARE)


def test_a_skip_can_be_taken_back_with_all_that_it_skipped(workshop):
    shop = workshop()
    shop.procedure.skip()
    with pytest.raises(UserError, match="known mass"):
        shop.procedure.redo(3)

    shop.procedure.redo(shop.procedure.last)

    assert shop.follow().grams.keys() == {"tipsy-tower"}


@pytest.mark.parametrize("number", [-1, 0, 3, 99])
def test_a_step_that_is_not_done_cannot_be_done_again(workshop, number):
    with pytest.raises(UserError, match="not been done"):
        workshop(previous=EARLIER).procedure.redo(number)


MASS = Step(kind="mass", title="", instruction="")


@pytest.mark.parametrize("answer", ["100", "100 g", " 100,0G", "0.1 kg", "20 x us-nickel", "20 US nickels"])
def test_a_mass_may_be_typed_in_many_ways(answer):
    assert read_amount(MASS, answer) == pytest.approx(100)


@pytest.mark.parametrize("answer", ["", "nan", "-100", "5", "1,000", "1e9", "3 doubloons"])
def test_a_mass_that_will_not_do_is_refused(answer):
    with pytest.raises(UserError, match="mass"):
        read_amount(MASS, answer)


def test_noise_decides_which_games_a_cell_can_referee():
    games = [find_game(name) for name in ("tipsy-tower", "teeter-tower", "tower-of-power")]

    found = [fitness(Calibration(counts_per_gram=400, noise_grams=0.5), game) for game in games]

    assert [finding.verdict for finding in found] == ["unfit", "marginal", "good"]


@pytest.mark.parametrize(("tile", "alike"), [(7.3, "2 dice"), (10.6, "3 dice"), (9.0, None), (18.0, None)])
def test_a_tile_that_weighs_as_much_as_some_dice_is_pointed_out(tile, alike):
    grams = {"teeter-tower": {"die": 3.6, "tile": tile, "capstone-tile": 9.0, "capstone-die": 3.6}}

    found = fitness(Calibration(counts_per_gram=1000, grams=grams), find_game("teeter-tower"))

    warnings = [note for note in found.notes if "cannot tell" in note]
    assert [alike in warning for warning in warnings] == ([True] if alike else [])
