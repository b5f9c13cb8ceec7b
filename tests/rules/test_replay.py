import json
import subprocess
import sys

import pytest

START = '{"move": "start", "game": "tipsy-tower", "players": ["Ros\xe9", "青"], "seed": 7}'
MOVES = [START, '{"move": "roll", "face": "green"}', '{"move": "placed", "piece": "pawn"}']
TEXT = "\n".join(MOVES) + "\n"


@pytest.fixture
def replay(towerkeeper, tmp_path):
    def run(saved, *options):
        path = tmp_path / "moves.jsonl"
        path.write_bytes(saved if isinstance(saved, bytes) else saved.encode())
        return towerkeeper("replay", path, *options)

    return run


@pytest.mark.parametrize(
    "saved",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\n \n" + TEXT.replace("\n", "\t\n\n"),
        TEXT.replace("\n", "\n\ufeff") + "\x1a",
        *(TEXT.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le")),
    ],
    ids=range(10),
)
def test_a_file_reads_the_same_however_it_was_saved(replay, saved):
    ran = replay(saved, "--json")
    states = [json.loads(line) for line in ran.out.splitlines()]
    assert (ran.status, len(states), states[-1]["piles"]) == (0, 3, {"Ros\xe9": 11, "青": 12})


@pytest.mark.parametrize(
    ("line", "why"),
    [
        (b'{"move": "roll"', "not JSON"),
        (b'{"move": "roll"} {"move": "roll"}', "not JSON"),
        (b'{"move": "roll", "face": NaN}', "not JSON"),
        (b'{"move": "roll", "face": ' + b"9" * 5000 + b"}", "not JSON"),
        (b"[" * 50_000, "nested too deep"),
        (b" " * 200_000 + b"{}", "longer than"),
        (b'["roll"]', "JSON object"),
        (b'{"move": "dance"}', "The moves are"),
        (b'{"move": "roll", "fase": 6}', "fase"),
        (b'{"move": "roll", "player": "Ros\xe9"}', "UTF-8"),
        (b'{"move": "settled"}', 'waiting for "roll"'),
    ],
    ids=range(11),
)
def test_a_bad_line_is_refused_by_its_number_and_the_game_goes_on(replay, line, why):
    ran = replay(b"\n".join([START.encode(), b"", line, MOVES[1].encode()]), "--json")
    _, refusal, after = map(json.loads, ran.out.splitlines())
    assert refusal["refused"].startswith("Line 3: ")
    assert why in refusal["refused"]
    assert (ran.status, after["phase"]) == (1, "place")


def test_people_get_a_line_for_each_move_with_what_it_changed(replay):
    assert replay(TEXT + '{"move": "fell", "count": 2}').out.splitlines() == [
        "   1  Tipsy Tower: Ros\xe9, 青. Ros\xe9 begins.",
        "   2  roll green            Ros\xe9: place           roller Ros\xe9",
        "   3  placed pawn           青: roll               piles Ros\xe9 11, on tower 1",
        "   4  refused: 2 cannot fall: the tower holds 1.",
    ]


def test_a_file_cannot_drive_the_terminal(replay):
    out = replay(START + '\n{"move": "roll", "\\u001b]0;title\\u0007": 1}').out
    assert r"\x1b]0;title\x07" in out


@pytest.mark.parametrize("name", ["missing.jsonl", "."])
def test_a_file_that_cannot_be_read_gets_one_message(towerkeeper, tmp_path, name):
    ran = towerkeeper("replay", tmp_path / name)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert str(tmp_path) in ran.err


def test_an_empty_file_is_remarked_on(replay):
    ran = replay("", "--json")
    assert (ran.status, ran.out) == (0, "")
    assert "no moves" in ran.err


def test_a_pipe_gets_each_answer_before_it_sends_the_next_move():
    command = [sys.executable, "-c", "from towerkeeper.cli import main; main()", "replay", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for move, phase in zip(MOVES, ("roll", "place", "roll"), strict=True):
            process.stdin.write(move.encode() + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["phase"] == phase
    assert process.returncode == 0


def test_the_limit_of_a_line_leaves_out_its_end(replay):
    assert replay(START.ljust(65_536) + "\r\n").status == 0
    assert "65,536 characters, the limit" in replay(START.ljust(65_537) + "\r\n").out
