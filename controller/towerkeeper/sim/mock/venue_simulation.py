"""Internal: the whole service at a venue, as in `Evening(folder, stage=partial(VenueStage, venue))`."""

from msgspec.structs import replace

from towerkeeper.games import Game, installed_games
from towerkeeper.rules import State
from towerkeeper.sim import Venue, VirtualTable
from towerkeeper.sim.mock.scenes import venue_grams
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.mock.rig import MockRig


class VenueSimulation(Simulation):
    """Its chips and pieces are those of a scene at that venue. `seed` changes only how the games go."""

    def __init__(self, venue: Venue, config: RigConfig, clock: Clock, seed: int = 0) -> None:
        self.venue = venue
        grams = {name: venue_grams(game, venue) for name, game in installed_games().items()}
        super().__init__(config, clock, seed, grams)

    @property
    def calibration(self) -> Calibration:
        return replace(super().calibration, grams={name: dict(each) for name, each in self.grams.items()})

    def _make_chips(self, config: RigConfig) -> MockRig:
        return MockRig(config, self, self._clock, self.venue.seed)

    def _make_table(self, game: Game, state: State) -> VirtualTable:
        table = game.table(state, self.grams[state.game], self.venue.seed)
        table.move_to(self.venue, 1000 * self._seed + self.view.serial)
        table.pause_s = self.venue.habits.pause_s
        return table
