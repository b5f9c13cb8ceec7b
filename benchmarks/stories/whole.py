"""The same doings on the virtual table, through the emulated chips, the drivers and the detector."""

from pathlib import Path

from towerkeeper.sim.mock.harness import Harness

FIELDS = {"place": ("piece", "count"), "fumble": ("piece",), "lift": ("count",), "knock": ("count",)}


class Whole(Harness):
    def __init__(self, folder: Path, game: str, seed: int) -> None:
        super().__init__(folder, seed=seed)

    @property
    def session(self):
        return self.core._session

    @property
    def pieces(self) -> tuple[list[str], list[str]]:
        table = self.simulation.table
        return [piece.kind for piece in table.pieces], [piece.kind for piece in table.on_plate]

    @property
    def busy(self) -> bool:
        return self.simulation.table.busy

    def press(self, gesture: str) -> None:
        seconds = 1.1 if gesture.startswith("hold") else 0.12
        self.simulation.press(gesture.removeprefix("hold "), seconds)
        self.wait(seconds + 0.15)

    @property
    def top_grams(self) -> float:
        return self.simulation.table.pieces[-1].grams

    def act(self, name: str, piece: str | None = None, count: int = 1, **more) -> None:
        given = {"piece": piece, "count": count}
        self.simulation.do({"do": name, **{field: given[field] for field in FIELDS.get(name, ())}, **more})

    def fault(self, broken: bool) -> None:
        self.simulation.do({"do": "fault", "name": "scale-missing"} if broken else {"do": "repair"})
