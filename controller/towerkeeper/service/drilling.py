"""Internal: how a drill begins from the numbers in force, and changes them, on the page or in a terminal."""

from msgspec.structs import replace

from towerkeeper.detect import Profile
from towerkeeper.drill.run import Drill
from towerkeeper.drill.steps import piece_of
from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.service.labels import differ
from towerkeeper.service.tuning import Tuning
from towerkeeper_hw.health import Health


def check_scale(tuning: Tuning, health: Health) -> None:
    if not health.scale.fitted:
        raise UserError("A drill follows its steps by their weight, and this rig has no scale.")
    if not health.scale.ok:
        raise UserError(f"A drill needs the scale. {health.scale.detail} {health.scale.remedy or ''}".strip())
    if not tuning.calibrated:
        raise UserError("A drill needs a calibrated scale. Calibrate first.")


def new_drill(tuning: Tuning, game: Game) -> Drill:
    return Drill(game, tuning.settings(game), tuning.profile(game), tuning.grams(game)[piece_of(game)])


def after_drill(tuning: Tuning, game: Game, learnt: Profile, old: Profile) -> Profile:
    """A drill weighs only two pieces, so it changes a weight only where that was plainly off."""
    piece, weighed = piece_of(game), learnt.piece_grams
    grams = {piece: weighed} if weighed and differ([weighed], tuning.grams(game)[piece]) else {}
    kept = tuning.with_grams(game, old, grams)
    return replace(learnt, piece_grams=None, grams=kept.grams, stated_grams=kept.stated_grams)
