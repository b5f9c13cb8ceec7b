import json
from itertools import islice

import pytest

from benchmarks import kills


def test_a_kill_of_the_real_service_loses_no_move_and_repeats_none(tmp_path):
    assert kills.kill_repeatedly(tmp_path, kills=1).acknowledged >= 1


@pytest.mark.parametrize(
    "harm", [lambda game: game[:-1], lambda game: game + game[-1:]], ids=["lost", "twice"]
)
def test_the_check_can_fail(tmp_path, harm):
    done = list(islice(kills.script(), 6))
    state = json.loads(json.dumps(done[-1][1].state.as_json())) | {"moves": 6}
    kills.check(done, [move for move, _ in done], state, tmp_path)
    with pytest.raises(kills.Broken):
        kills.check(done, harm([move for move, _ in done]), state, tmp_path)
