from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import read_truth
from training.rigid_bodies import simulate


def test_a_crowded_game_becomes_a_recording_whose_truth_is_what_the_scale_reads(tmp_path):
    played = simulate("tower-of-power", "crowded", seed=1)
    played.write(tmp_path)

    def grams(at):
        times, counts = played.load.T
        return counts[(at - 0.5 < times) & (times < at)].mean() / played.counts_per_gram

    assert Recording(tmp_path).setup.game == "tower-of-power"
    assert len(read_truth(tmp_path)) == len(played.truth) > 20
    for line in played.truth:
        if line["net_grams"] is not None:
            assert abs(grams(line["to"]) - grams(line["from"]) - line["net_grams"]) < played.piece_grams / 2
