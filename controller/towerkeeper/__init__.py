"""A referee for tabletop tower games.

The public Python API is `towerkeeper.rules` (the engine), `towerkeeper.detect` (the detector),
`towerkeeper.games` (the bundle that adds a game) and `towerkeeper.sim` (the kit for its virtual table), each
as far as its `__all__` goes. All else is internal.
"""
