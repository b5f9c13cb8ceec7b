"""`make model` in miniature. The shipped model is not trained here."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from towerkeeper.detect import Detector
from towerkeeper.detect.neural_network import KINDS, MODEL_FILE, Network, read_weights
from towerkeeper.recordings.reader import Recording
from training.__main__ import SIZE, main
from training.corpus import recorded
from training.draws import Draws
from training.examples import FELL, example
from training.mixture import examples
from training.trainer import Model

SAMPLE = Path(__file__).parents[1] / "detect/sample/tipsy-tower-party-233"


def test_a_tiny_model_learns_from_simulated_clips_and_an_owners_zip(tmp_path, capsys):
    own, out = shutil.make_archive(tmp_path / "own", "zip", SAMPLE), tmp_path / "model.npz"
    tiny = ["--share=0.001", "--updates=80", "--size=18", "--jobs=1"]
    main([own, f"--out={out}", f"--cache={tmp_path}", *tiny])
    lines = capsys.readouterr().out.splitlines()
    losses = [float(line.split()[4]) for line in lines if "loss" in line]

    assert "Learning from 1 own, 1 table, 0 rigid clips." in lines
    assert losses[-1] < 0.8 * losses[0]
    recording = Recording(SAMPLE)
    detector = Detector(recording.settings, weights=read_weights(out))
    told = [event for rows in recording.arrays() for event in detector.feed_arrays(*rows)]
    assert {"placed", "fell"} & {event.event for event in told}


def test_numpy_and_the_trainer_agree_on_the_shipped_model():
    weights, model = read_weights(MODEL_FILE), Model(SIZE)
    model.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()})
    inputs = next(examples({"own": recorded(SAMPLE)}, seed=1)).inputs
    with torch.no_grad():
        scores = model(torch.from_numpy(inputs)[:, None])[0][:, 0]
    expected = torch.hstack([scores[:, : len(KINDS)].softmax(1), scores[:, len(KINDS) :].sigmoid()])

    network = Network(weights)
    chances = np.vstack([network.run(part.astype(float)) for part in np.array_split(inputs, 50)])
    assert chances == pytest.approx(expected.numpy(), abs=1e-3)
    assert np.ptp(chances[:, 1]) > 0.9


def test_a_call_that_players_took_back_teaches_nothing(tmp_path):
    def falls(folder):
        allowed = example(recorded(folder)[0], Draws(0)).allowed
        return (allowed[:, FELL] & (allowed.sum(axis=1) == 1)).sum()

    truth = shutil.copytree(SAMPLE, tmp_path / "undone") / "truth.jsonl"
    lines = truth.read_text().splitlines(keepends=True)
    undone = (
        line if '"fell_at": null' in line else line.replace('"action": "', '"action": "undone", "was": "')
        for line in lines
    )
    truth.write_text("".join(undone))

    assert falls(SAMPLE) > 0 == falls(truth.parent)


def test_a_recording_without_labels_is_refused_before_anything_is_simulated(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "bare", ignore=shutil.ignore_patterns("truth.jsonl"))
    with pytest.raises(SystemExit, match=r"has no truth\.jsonl"):
        main([str(folder), f"--cache={tmp_path / 'cache'}"])
    assert not (tmp_path / "cache").exists()
