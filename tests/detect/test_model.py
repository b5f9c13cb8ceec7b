"""The model and its fit."""

from pathlib import Path

import pytest

from benchmarks.model import gather
from benchmarks.model.__main__ import RECORDED, all_rows
from benchmarks.model.fit import fit
from towerkeeper.detect.evidence import MEANINGS, Evidence
from towerkeeper.detect.model import shipped, weigh

HERE = Path(__file__).parent
KNOCK = {"press": 0.5, "grip": 0.0, "going": -4.6, "ragged": 2.0, "jolt": 2.0, "twist": 2.0, "ring": 3.0}


def odds(measures):
    return weigh(Evidence("gone", 0, 0, measures), shipped(rocks=False)).odds


@pytest.mark.parametrize("rocks", [False, True])
def test_the_shipped_numbers_are_those_that_the_evidence_in_the_repository_gives(rocks):
    table, fitted = shipped(rocks)["gone"], fit(all_rows(), rocks, ["gone"])["gone"]
    assert fitted.base == pytest.approx(table.base, abs=0.1)
    assert {name: (term.at, pytest.approx(term.odds, abs=0.1)) for name, term in fitted.terms.items()} == {
        name: (term.at, term.odds) for name, term in table.terms.items()
    }


def test_that_evidence_is_what_the_detector_measures_today():
    kept = [row for row in gather.read(RECORDED) if row.world == "party"]
    measured = [
        row for row in gather.of_recording(HERE / "sample/teeter-tower-party-231") if row.stage == "gone"
    ]
    assert sum(row in kept for row in measured) >= 0.9 * len(measured) > 0, (
        "Measure it again: see `make model`."
    )


@pytest.mark.parametrize("rocks", [False, True])
def test_no_term_speaks_against_its_meaning(rocks):
    for table in shipped(rocks).values():
        for name, term in table.terms.items():
            assert list(term.odds) == sorted(term.odds, reverse=MEANINGS[name].sign < 0)


def test_evidence_unlike_any_in_the_fit_is_unsure():
    assert odds(KNOCK) > 6
    assert 0 < odds(KNOCK | {"jolt": 12.0}) < 1
