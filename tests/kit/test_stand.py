"""The printed parts, as OpenSCAD makes them."""

import json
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
MARKER_X = 900
"""OpenSCAD stops at an empty frame, so each check gets a small cube out here."""

# Each model's renders by name: the part, and the settings that differ from the model's own.
RENDERS = {
    STAND: {
        **{part: {"part": part} for part in PARTS if PARTS[part] == STAND},
        "stand's clash": {"part": "clash"},
        "overloaded stand's clash": {"part": "clash", "bend": 3},
        "wide plate": {"part": "plate_tower_of_power", "tower_of_power_top": 130},
        "narrow plate": {"part": "plate_tower_of_power", "tower_of_power_top": 40},
        "unlocked and lifted": {"part": "lifted", "plate_turn": 20, "lift": 3},
        "locked": {"part": "lifted"},
        "locked and lifted": {"part": "lifted", "lift": 0.5},
    },
    CONSOLE: {
        # Cutting the labels takes longer than all the rest, so they are checked apart from the face.
        **{part: {"part": part, "labelled": False} for part in PARTS if PARTS[part] == CONSOLE},
        "labels": {"part": "labels"},
        "console's clash": {"part": "clash"},
        "short console's clash": {"part": "clash", "console_size": [166, 120, 56]},
    },
}


def render_all(model, renders, folder):
    """As the frames of one animation, since OpenSCAD then builds each shape that they share only once."""
    options = ["--export-format=asciistl", "--animate", str(len(renders))]
    for name in {name for settings in renders.values() for name in settings}:
        usual = re.search(f"^{name} = (.*?);", model.read_text(), re.MULTILINE)[1]
        values = [json.dumps(settings[name]) if name in settings else usual for settings in renders.values()]
        options += ["-D", f"{name} = [{', '.join(values)}][round($t * {len(renders)})]"]
    options += ["-D", f'if (part == "clash" || part == "lifted") translate([{MARKER_X}, 0, 0]) cube(1)']
    ran = openscad(model, "", folder / "frame.stl", *options)
    assert (ran.returncode, re.findall("(?:ERROR|WARNING).*", ran.stderr)) == (0, [])
    return dict(zip(renders, map(read_stl, sorted(folder.iterdir())), strict=True))


def read_stl(path):
    corners = [tuple(map(float, said.split())) for said in re.findall(r"vertex (.*)", path.read_text())]
    triangles = zip(corners[::3], corners[1::3], corners[2::3], strict=True)
    return [triangle for triangle in triangles if triangle[0][0] < MARKER_X]


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    return cache(lambda model: render_all(model, RENDERS[model], tmp_path_factory.mktemp("kit")))


@pytest.fixture
def render(program, rendered):
    program("openscad")
    return lambda name: rendered(STAND if name in RENDERS[STAND] else CONSOLE)[name]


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
    triangles = render(part)

    assert is_watertight(triangles)
    assert is_one_body(triangles)
    assert all(5 <= high - low <= BED_MM for low, high in spans(triangles))
    assert spans(triangles)[2][0] == pytest.approx(0, abs=0.02)


def test_nothing_that_is_weighed_touches_the_pedestal(render):
    assert render("stand's clash") == []
    assert render("overloaded stand's clash") != []


@pytest.mark.parametrize("part", [part for part in PARTS if part.startswith("plate")])
def test_beside_its_top_a_plate_is_too_steep_for_a_piece_to_rest_on(render, part):
    # It prints upside down, so what a piece could land on faces the bed.
    beside_the_top = [normal(each) for each in render(part) if max(z for _, _, z in each) > 0.1]
    slopes = [
        math.degrees(math.acos(-z / math.hypot(x, y, z))) for x, y, z in beside_the_top if z < -PIECE_MM2
    ]

    assert min(slopes) >= 44


def test_a_plate_is_as_wide_as_its_top_needs_and_always_covers_the_pedestal(render):
    widths = [high - low for (low, high), *_ in map(spans, map(render, ("wide plate", "narrow plate")))]

    assert widths == pytest.approx([138, 100], abs=0.5)


def test_a_plate_drops_on_turns_and_then_cannot_be_lifted(render):
    assert not render("unlocked and lifted")
    assert not render("locked")
    assert render("locked and lifted")


def test_the_labels_cut_closed_pockets_that_do_not_go_through_the_face(render):
    assert is_watertight(render("labels"))
    assert spans(render("labels"))[2][0] > 1


def test_every_pi_goes_into_the_console_with_its_plugs_and_no_label_meets_a_hole(render):
    assert render("console's clash") == []


def test_a_console_with_no_room_for_the_usb_plugs_would_be_noticed(render):
    clashes = spans(render("short console's clash"))

    assert clashes[0][0] < -80
    assert clashes[2][1] > 20
