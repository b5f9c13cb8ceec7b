"""The printed parts, as OpenSCAD makes them."""

import math
import re
from collections import Counter, defaultdict
from functools import cache

import pytest

from hw.kit.render import CONSOLE, PARTS, STAND, openscad

BED_MM = 180
"""The smallest common printers'."""
PIECE_MM2 = 4
"""No piece rests on less, such as the sill of a slot for a wire tie."""
COARSE = ("$fa=45", "$fs=5")
"""Circles of few sides, which are much faster, for checks that a millimetre does not change."""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    stl = tmp_path_factory.mktemp("kit") / "part.stl"

    @cache
    def triangles(model, part, *settings):
        options = [word for setting in settings for word in ("-D", setting)]
        ran = openscad(model, part, stl, "--export-format=asciistl", *options)
        assert not re.search("ERROR|WARNING", ran.stderr), ran.stderr
        if "top level object is empty" in ran.stderr:
            return []
        assert ran.returncode == 0, ran.stderr
        corners = [tuple(map(float, said.split())) for said in re.findall(r"vertex (.*)", stl.read_text())]
        return list(zip(corners[::3], corners[1::3], corners[2::3], strict=True))

    return triangles


@pytest.fixture
def render(program, made):
    program("openscad")
    return made


def edges(triangles):
    return [edge for a, b, c in triangles for edge in ((a, b), (b, c), (c, a))]


def is_watertight(triangles):
    """Each edge is run along once in each direction."""
    runs = Counter(edges(triangles))
    return all(count == runs[end, start] == 1 for (start, end), count in runs.items())


def is_one_body(triangles):
    neighbours = defaultdict(list)
    for start, end in edges(triangles):
        neighbours[start].append(end)
    to_visit = [triangles[0][0]]
    while to_visit:
        to_visit += neighbours.pop(to_visit.pop(), [])
    return not neighbours


def spans(triangles):
    return [(min(axis), max(axis)) for axis in zip(*(start for start, _ in edges(triangles)), strict=True)]


def normal(triangle):
    """As long as the triangle's area."""
    a, b, c = triangle
    u, v = ([end[axis] - a[axis] for axis in range(3)] for end in (b, c))
    return [
        (u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3]) / 2
        for axis in range(3)
    ]


@pytest.mark.parametrize("part", PARTS)
def test_each_part_is_one_watertight_body_that_lies_on_a_small_printers_bed(render, part):
    triangles = render(PARTS[part], part)

    assert is_watertight(triangles)
    assert is_one_body(triangles)
    assert all(5 <= high - low <= BED_MM for low, high in spans(triangles))
    assert spans(triangles)[2][0] == pytest.approx(0, abs=0.02)


def test_nothing_that_is_weighed_touches_the_pedestal(render):
    assert render(STAND, "clash") == []


@pytest.mark.parametrize("part", [part for part in PARTS if part.startswith("plate")])
def test_beside_its_top_a_plate_is_too_steep_for_a_piece_to_rest_on(render, part):
    # It prints upside down, so what a piece could land on faces the bed.
    beside_the_top = [normal(each) for each in render(STAND, part) if max(z for _, _, z in each) > 0.1]
    slopes = [
        math.degrees(math.acos(-z / math.hypot(x, y, z))) for x, y, z in beside_the_top if z < -PIECE_MM2
    ]

    assert min(slopes) >= 44


def test_a_plate_is_as_wide_as_its_top_needs_and_always_covers_the_pedestal(render):
    def width(top):
        low, high = spans(render(STAND, "plate_tower_of_power", f"tower_of_power_top={top}", *COARSE))[0]
        return high - low

    assert (width(130), width(40)) == pytest.approx((138, 100), abs=0.5)


def test_a_plate_drops_on_turns_and_then_cannot_be_lifted(render):
    def is_held(turn, lift):
        return bool(render(STAND, "lifted", f"plate_turn={turn}", f"lift={lift}"))

    assert not is_held(turn=20, lift=3)
    assert not is_held(turn=0, lift=0)
    assert is_held(turn=0, lift=0.5)


def test_every_pi_goes_into_the_console_with_its_plugs_and_no_label_meets_a_hole(render):
    assert render(CONSOLE, "clash") == []


def test_a_console_with_no_room_for_the_usb_plugs_would_be_noticed(render):
    clashes = spans(render(CONSOLE, "clash", "console_size=[166, 120, 56]", *COARSE))

    assert clashes[0][0] < -80
    assert clashes[2][1] > 20
