"""Runs the trained network with NumPy: two dense layers, an LSTM, and two more. `make model` trains it."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from towerkeeper.detect.windows import Array

MODEL_FILE = Path(__file__).with_name("model.npz")

# What has just happened. After these, the outputs say for each weighing whether it can be trusted.
KINDS = ("none", "placed", "removed", "fell")

Weights = Mapping[str, Array]


@cache
def read_weights(file: Path = MODEL_FILE) -> Weights:
    with np.load(file) as saved:
        return {name: saved[name].astype(np.float64) for name in saved.files}


class Network:
    """The dense layers take a whole batch at once, in double precision so that its size changes nothing."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        size = weights["memory.weight_hh_l0"].shape[1]
        # A sigmoid is a tanh of half the input, so one call serves all four gates.
        halves = np.repeat([0.5, 0.5, 1.0, 0.5], size)
        self._from_input = weights["memory.weight_ih_l0"].T * halves
        self._bias = (weights["memory.bias_ih_l0"] + weights["memory.bias_hh_l0"]) * halves
        self._from_state = np.ascontiguousarray(weights["memory.weight_hh_l0"].T * halves, np.float32)
        self._halves, self._shifts = halves.astype(np.float32), (1 - halves).astype(np.float32)
        self._state, self._cell = np.zeros((2, size), np.float32)

    def run(self, inputs: Array) -> Array:
        """One row of probabilities for each row of inputs."""
        encoded = np.maximum(self._dense("encode.2", np.maximum(self._dense("encode.0", inputs), 0)), 0)
        states = self._remember(encoded @ self._from_input + self._bias)
        scores = self._dense("decide.2", np.maximum(self._dense("decide.0", states), 0))
        odds: Array = np.exp(np.clip(scores, -40, 40))
        kinds, trust = odds[:, : len(KINDS)], odds[:, len(KINDS) :]
        kinds /= kinds.sum(axis=1, keepdims=True)
        trust /= 1 + trust
        return odds

    def _dense(self, name: str, inputs: Array) -> Array:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _remember(self, drives: Array) -> Array:
        """The one part that must go step by step, so it allocates nothing."""
        state, cell, halves, shifts = self._state, self._cell, self._halves, self._shifts
        states, gates = np.empty((len(drives), len(state)), np.float32), np.empty_like(halves)
        admit, keep, news, show = gates.reshape(4, -1)
        for drive, output in zip(drives.astype(np.float32), states, strict=True):
            state.dot(self._from_state, gates)
            gates += drive
            np.tanh(gates, gates)
            gates *= halves
            gates += shifts
            news *= admit
            cell *= keep
            cell += news
            state = np.tanh(cell, output)
            state *= show
        self._state = state
        return states.astype(np.float64)
