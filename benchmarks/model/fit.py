"""Fits the model's tables to evidence: a logistic regression whose terms may only rise, or only fall."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.model.gather import Row
from towerkeeper.detect.evidence import MEANINGS, Stage
from towerkeeper.detect.model import KINDS, Table, Term
from towerkeeper.sim.venue import TABLES

QUANTILES = (0.03, 0.2, 0.4, 0.6, 0.8, 0.97)
"""Where a term's points stand, among falls and other calls counted equally."""

RISE_DOUBT, LEVEL_DOUBT = 1.5, 1.5
"""In log-odds. Holding each rise near zero spreads the verdict over many measures, so none decides alone."""

SAY = {"plain": 0.5} | dict.fromkeys(TABLES, 0.1)
"""Against 1 for a row of rigid bodies. The venues have far more rows, and make rare cases common."""

OTHER_KIND = 0.1
"""The say that a stack's rows have in a rocking tower's tables, and the other way round."""

LEAST_ROWS = 30
"""A measure that was taken less often gets no term."""


def fit(rows: Sequence[Row], rocks: bool, stages: Sequence[Stage] = get_args(Stage)) -> dict[Stage, Table]:
    def say(row: Row) -> float:
        return SAY.get(row.world, 1) * (1 if row.rocks == rocks else OTHER_KIND)

    rows = [row._replace(share=row.share * say(row)) for row in rows]
    return {stage: _table([row for row in rows if row.stage == stage], rocks) for stage in stages}


def _table(rows: Sequence[Row], rocks: bool) -> Table:
    fell = np.array([row.fell for row in rows])
    weights = np.array([row.share for row in rows])
    balanced = weights / np.where(fell, weights[fell].sum(), weights[~fell].sum())
    values = {name: np.array([row.measures.get(name, np.nan) for row in rows]) for name in MEANINGS}
    points = {name: at for name, column in values.items() if len(at := _points(column, balanced)) > 1}

    # A term is its level wherever it was measured, and a rise from each of its points to the next.
    blocks = [np.ones((len(rows), 1))]
    for name, at in points.items():
        rises = np.clip((values[name][:, None] - at[:-1]) / np.diff(at), 0, 1) - 0.5
        blocks.append(np.nan_to_num(np.c_[~np.isnan(values[name]), MEANINGS[name].sign * rises]))
    design = np.hstack(blocks)
    is_rise = np.concatenate([np.arange(block.shape[1]) > 0 for block in blocks])
    stiffness = np.where(is_rise, RISE_DOUBT, LEVEL_DOUBT) ** -2.0
    stiffness[0] = 0.0

    def cost(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ numbers
        loss = weights @ np.logaddexp(0, np.where(fell, -odds, odds)) + stiffness @ numbers**2 / 2
        return loss, design.T @ (weights * (expit(odds) - fell)) + stiffness * numbers

    bounds = [(0, None) if rise else (None, None) for rise in is_rise]
    numbers = minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B").x
    (base,), *parts = np.split(numbers, np.cumsum([block.shape[1] for block in blocks])[:-1])

    terms = {}
    for (name, at), (level, *rises) in zip(points.items(), parts, strict=True):
        column = values[name]
        odds = level + MEANINGS[name].sign * (np.r_[0, np.cumsum(rises)] - sum(rises) / 2)
        if not np.isnan(column).any():
            # So that a term above zero speaks for a fall, and can be given as a reason.
            middle = np.average(np.interp(column, at, odds), weights=balanced)
            base, odds = base + middle, odds - middle
        seen = float(np.nanmin(column)), float(np.nanmax(column))
        terms[name] = Term(tuple(at.tolist()), tuple((odds.round(2) + 0.0).tolist()), seen)
    measured = {name for row in rows if row.rocks == rocks for name in row.measures}
    return Table(round(float(base), 2), {name: term for name, term in terms.items() if name in measured})


def _points(column: np.ndarray, weights: np.ndarray) -> np.ndarray:
    taken = ~np.isnan(column)
    if taken.sum() < LEAST_ROWS:
        return np.array([])
    return np.unique(np.quantile(column[taken], QUANTILES, weights=weights[taken], method="inverted_cdf"))


def as_toml(models: dict[bool, dict[Stage, Table]]) -> str:
    lines = [
        "# Written by `make model`. Each term gives the log-odds of a fall `at` these values of its measure."
    ]
    tables = {f"{KINDS[rocks]}.{stage}": table for rocks in models for stage, table in models[rocks].items()}
    for title, table in tables.items():
        lines += ["", f"[{title}]", f"base = {table.base}"]
        for name, term in table.terms.items():
            points = f"at = {list(term.at)}, odds = {list(term.odds)}, seen = {list(term.seen)}"
            lines.append(f"terms.{name} = {{ {points} }}")
    return "\n".join([*lines, ""])
