// Towerkeeper's console, in millimetres. Each part comes out the way up that it prints, with no supports.
// Measure your own buttons and display first.
include <common.scad>
use <pi.scad>

part = "console_view"; // [console_view, console_inside, console, console_floor_zero, console_floor_pi_3_4_5, clash, labels]

console_size = [176, 120, 56];
led = 5;
// Each button's hole, and the width and depth of what is under the face, with its wires
roll_button = [24, 30, 40];
undo_button = [12, 16, 25];
// [0, 0] for none
display_window = [50.6, 19.4];
stripboard = [64, 36, 14];
// false for a face without words
labelled = true;
font = "DejaVu Sans:style=Bold";

/* [Hidden] */
height = console_size.z;
engraving = 0.6;
post = 5;
pip_pitch = 15;
// In the order of pins.pips in the config.
pips = [[-1, 1], [1, 1], [-1, 0], [0, 0], [1, 0], [-1, -1], [1, -1]];
// From the tower's foot up.
rings = ["BLUE", "GREEN", "PURPLE", "YELLOW"];

die_at = [0, -18];
colour_at = [0, 20];
roll_at = [60, -26];
undo_at = [62, 14];
display_at = [46, 41];
buzzer_at = [-62, 38];
function ring_at(n) = [-76, -39 + 14 * n];

leds_at = [for (pip = pips) die_at + pip * pip_pitch, colour_at, for (n = [0 : 3]) ring_at(n)];

module at_corners() for (x = [-1, 1], y = [-1, 1])
    translate([x * (console_size.x / 2 - 6), y * (console_size.y / 2 - 6)]) children();

// The power edge is at the back wall, and the USB sockets face the free room on the left.
module at_pi() translate([56, console_size.y / 2 - 8, wall + post]) rotate(180) children();

module face_holes() {
    for (at = leds_at) translate(at) circle(d = led + play);
    translate(roll_at) circle(d = roll_button[0] + play);
    translate(undo_at) circle(d = undo_button[0] + play);
    if (display_window.x) translate(display_at) square(display_window, center = true);
    for (n = [-2 : 2]) translate(buzzer_at + [4 * n, 0]) square([1.5, 12], center = true);
}

module label(at, words, size = 4, align = "center")
    translate(at) text(words, size, font, halign = align, valign = "center", $fn = 4);

module labels() {
    label(roll_at - [0, roll_button[1] / 2 + 5], "ROLL / YES");
    label(undo_at - [0, undo_button[1] / 2 + 5], "UNDO / NO");
    for (n = [0 : 3]) label(ring_at(n) + [6, 0], rings[n], align = "left");
    label(colour_at + [-7, 0], "COLOUR", align = "right");
    label([roll_at.x + 18, -54], "HOLD BOTH TO SHUT DOWN", size = 3, align = "right");
    translate(die_at) difference() {
        rounded([1, 1] * 3.5 * pip_pitch, 7);
        offset(-1.2) rounded([1, 1] * 3.5 * pip_pitch, 7);
    }
}

module face() difference() {
    rounded(console_size, 6);
    face_holes();
}

module walls() difference() {
    linear_extrude(height - 1) difference() {
        rounded(console_size, 6);
        difference() {
            offset(-wall) rounded(console_size, 6);
            at_corners() circle(r = 5);
        }
        at_corners() circle(d = 2.5);
    }
    // Plugs, cables and air pass low at the back. It is open below, so the cover lifts off with them in place.
    translate([0, console_size.y / 2, -1]) block([116, 4 * wall, 17]);
}

// The walls stand on the floor's rim.
module on_floor() translate([0, 0, wall]) children();

module engraved_labels() translate([0, 0, height - engraving]) linear_extrude(2 * engraving) labels();

module console() difference() {
    union() {
        walls();
        translate([0, 0, height - wall]) linear_extrude(wall) face();
    }
    if (labelled) engraved_labels();
}

module console_floor(pi) {
    linear_extrude(wall) difference() {
        rounded(console_size, 6);
        at_corners() circle(d = 3 + play);
        // Air in, spills out.
        for (n = [-2 : 2]) translate([23 + 8 * n, 24]) square([3, 36], center = true);
    }
    at_pi() translate([0, 0, -post - 1]) linear_extrude(post + 1) for (at = pi_holes(pi)) translate(at) difference() {
        circle(d = 6);
        circle(d = 2.2);
    }
}

// Not printed: what hangs under the face, and the stripboard.
module fittings() {
    module hanging(at, size) translate([at.x, at.y, height - size.z]) block(size);
    for (at = leds_at) hanging(at, [6, 6, 16]);
    hanging(roll_at, [roll_button[1], roll_button[1], roll_button[2]]);
    hanging(undo_at, [undo_button[1], undo_button[1], undo_button[2]]);
    if (display_window.x) hanging(display_at, [display_window.x + 1, 28, 16]);
    hanging(buzzer_at, [13, 13, 14]);
    translate([-20, -32, wall]) block(stripboard);
}

module pi_with_plugs(pi) at_pi() {
    pi_board(pi);
    pi_plugs(pi);
}

module every_pi() for (pi = ["zero", "3", "4", "5"]) pi_with_plugs(pi);

if (part == "console_view") {
    color("Wheat") render() console();
    // As if the engraving were filled with paint.
    color("Black") translate([0, 0, height - engraving]) linear_extrude(engraving / 2) labels();
} else if (part == "console_inside") {
    color("SteelBlue") render() console_floor("4");
    color("SeaGreen") at_pi() pi_board("4");
    color("DimGray") at_pi() pi_plugs("4");
    color("Orange") fittings();
    color("Wheat", 0.35) on_floor() render() walls();
} else if (part == "clash") {
    // Empty, unless a Pi or its plugs meet the walls or a fitting, a fitting meets the walls, or a label meets a hole.
    intersection() {
        every_pi();
        union() {
            on_floor() walls();
            fittings();
        }
    }
    intersection() {
        fittings();
        on_floor() walls();
    }
    for (pi = ["zero", "4"]) intersection() {
        translate([0, 0, hair]) pi_with_plugs(pi);
        console_floor(pi);
    }
    linear_extrude(1) difference() {
        labels();
        offset(-1) face();
    }
}
else if (part == "console") upside_down(height) console();
else if (part == "labels") translate([0, 0, wall - height]) engraved_labels();  // With the face's underside at z = 0
else if (part == "console_floor_zero") console_floor("zero");
else if (part == "console_floor_pi_3_4_5") console_floor("4");
else assert(false, str("There is no part called ", part));
