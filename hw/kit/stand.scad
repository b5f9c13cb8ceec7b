// Towerkeeper's stand, in millimetres. Each part comes out the way up that it prints, with no supports.
// Measure your own cell and towers first.
include <common.scad>

part = "stand"; // [stand, cutaway, pedestal, carrier, imu_clip, plate_tipsy_tower, plate_teeter_tower, plate_tower_of_power, clash, lifted]

/* [Load cell] */
cell_length = 80;
cell_section = 12.7;
// From each end to its first hole, and from there to its second
cell_hole_inset = 5;
cell_hole_pitch = 15;
fixed_screw = 5;
free_screw = 4;

/* [Plates: the flat top, no wider than the tower needs] */
// The circle that the base rolls on, as far as it tips
tipsy_tower_top = 70;
// The side of the base block
teeter_tower_top = 50;
// The foot of the bottom cup
tower_of_power_top = 72;

/* [Pedestal] */
base_diameter = 170;
// From the table to the underside of the cell
cell_height = 36;

/* [IMU board] */
imu_board = [21, 16];

/* [Hidden] */
// Between what is weighed and what is not: any touch would take some of the weight.
gap = 2.5;
base_thickness = 5;
carrier_thickness = 7;
plate_thickness = 2;
skirt = [1.6, 12];
// Too steep for a piece to rest on, and no more than a printer overhangs.
slope_degrees = 45;
// A peg widens from the first diameter at the plate to the second, so that its slot holds it down.
peg = [6, 10];
// How far a plate turns clockwise to lock.
lock_degrees = 20;
// For the check of the lock: how far the plate is turned back, and lifted.
plate_turn = 0;
lift = 0;
// For the check of clashes: how far the cell bends.
bend = 1;
stop_screw = 4;

cell_holes = [for (n = [0, 1]) cell_length / 2 - cell_hole_inset - n * cell_hole_pitch];
grip_length = 2 * cell_hole_inset + cell_hole_pitch;
grip_x = (cell_length - grip_length) / 2;
bore = norm([cell_length, cell_section]) + 2 * gap;
carrier_z = cell_height + cell_section + gap;
plate_z = carrier_z + carrier_thickness;
least_plate = bore + 2 * (wall + gap + skirt[0]) + 1;
clip_size = imu_board + [5, 5];
clip_y = cell_section / 2 + gap + clip_size.y / 2 + 1;

// Up through the base, with room for the head, so that `length` of the screw is in plastic.
module screw_hole(screw, hole, top, length) translate([0, 0, -hair]) {
    cylinder(d = hole, h = top + 1);
    cylinder(d = 2 * screw + 1, h = top - length);
}

// A post under the cell's free end. The screw in it cuts its own thread, and is set from below.
module overload_stop() translate([grip_x, 0, 0]) cylinder(d = 16, h = cell_height - gap);

module pedestal() difference() {
    union() {
        cylinder(d1 = base_diameter, d2 = base_diameter - base_thickness, h = base_thickness);
        linear_extrude(plate_z - gap) difference() {
            circle(d = bore + 2 * wall);
            circle(d = bore);
        }
        translate([-grip_x - 2, 0, 0]) block([grip_length + 4, 22, cell_height]);
        translate([-grip_x, 0, 0]) block([grip_length + 8, 22, cell_height - 2 * gap]);
        overload_stop();
        // A shelf that keeps the amplifier off the floor, where a spill would gather.
        translate([0, -25, 0]) block([30, 24, 16]);
    }
    for (x = cell_holes) translate([-x, 0, 0]) screw_hole(fixed_screw, fixed_screw + play, cell_height, 15);
    translate([grip_x, 0, 0]) screw_hole(stop_screw, 0.85 * stop_screw, cell_height - gap, 15);
    // Two drains. The cables leave by the larger.
    translate([0, bore / 2, base_thickness]) block([12, 4 * wall, 8]);
    translate([0, -bore / 2, base_thickness]) block([6, 4 * wall, 3]);
    // The IMU's wires pass here, under the plate's skirt, when it is on the tower.
    translate([0, bore / 2, plate_z - gap - 5]) block([10, 4 * wall, 6]);
}

module at_pegs() for (angle = [25, 145, 265]) rotate(angle) children();

module on_peg_circle(turn) rotate(turn) translate([bore / 2 - 11, 0, 0]) children();

// Hangs from z = 0.
module peg(extra, depth) translate([0, 0, -depth]) cylinder(
    d1 = peg[0] + extra + (peg[1] - peg[0]) * depth / carrier_thickness, d2 = peg[0] + extra, h = depth + hair, $fn = 16);

// The peg drops through the round end. The slot narrows from there, so that a locked plate sits snug.
module keyhole() {
    on_peg_circle(lock_degrees) translate([0, 0, -1]) cylinder(d = peg[1] + 2 * play, h = 20, $fn = 16);
    translate([0, 0, carrier_thickness]) for (step = [0, 1]) hull() for (share = [step, step + 1] / 2)
        on_peg_circle(share * lock_degrees) peg(play / 3 + share * play, carrier_thickness + 1);
}

// Tapered, so that it wedges into the carrier and cannot rattle.
module clip_body() translate([0, 0, -hair])
    linear_extrude(carrier_thickness + 2 * hair, scale = 1.08) square(clip_size, center = true);

// Stays on the cell. The plates drop on to it, and lock with a twist.
module carrier() translate([0, 0, carrier_z]) difference() {
    union() {
        cylinder(d = bore - 2 * gap, h = carrier_thickness);
        translate([grip_x, 0, -gap]) block([grip_length, cell_section, gap + 1]);
    }
    for (x = cell_holes) translate([x, 0, -gap - hair]) {
        cylinder(d = free_screw + play, h = 20);
        translate([0, 0, gap + carrier_thickness - free_screw * 0.75])
            cylinder(d1 = free_screw + play, d2 = 2 * free_screw + 1, h = free_screw * 0.75 + 2 * hair);
    }
    at_pegs() keyhole();
    translate([0, clip_y, 0]) clip_body();
    // For the wires, and for a fingertip to lift the clip.
    translate([0, bore / 2 - 8, -1]) block([16, 16, 20]);
}

// Holds the IMU's board, under the plate or on the tower.
module imu_clip() difference() {
    intersection() {
        clip_body();
        block([100, 100, carrier_thickness - play]);
    }
    translate([0, 0, 1.2]) block([imu_board.x + play, imu_board.y + play, 2]);
    // Narrower above, so that the board snaps in.
    translate([0, 0, 3]) block([imu_board.x - play, imu_board.y + play, 10]);
    translate([0, clip_size.y / 2, 1.2]) block([imu_board.x - 4, 8, 10]);
}

module pegs() translate([0, 0, plate_z]) at_pegs() on_peg_circle(plate_turn) peg(0, carrier_thickness - 0.5);

function plate_width(top, square) = max(least_plate, (square ? norm([top, top]) : top) + 8);
// Even the middle of a square's side slopes enough.
function plate_height(top, square) = plate_thickness + (plate_width(top, square) - top) / 2 * tan(slope_degrees);

// Only the tower finds room on top: what falls meets the slope. The skirt hangs outside the pedestal, and sheds spills.
module plate(top, square = false, wire_anchor = false) {
    width = plate_width(top, square);
    pegs();
    translate([0, 0, plate_z]) difference() {
        hull() {
            translate([0, 0, -skirt[1]]) cylinder(d = width, h = skirt[1] + plate_thickness);
            linear_extrude(plate_height(top, square)) if (square) square(top, center = true); else circle(d = top);
        }
        translate([0, 0, -skirt[1] - 1]) cylinder(d = width - 2 * skirt[0], h = skirt[1] + 1);
        if (wire_anchor) for (x = [-4, 4]) translate([x, width / 2, -8]) block([2, 10, 4]);
    }
}

module to_print(top, square = false) upside_down(plate_z + plate_height(top, square)) children();

module plate_tipsy_tower() plate(tipsy_tower_top, wire_anchor = true);
module plate_teeter_tower() plate(teeter_tower_top, square = true);
module plate_tower_of_power() plate(tower_of_power_top);

// Not printed.
module cell() translate([0, 0, cell_height]) difference() {
    block([cell_length, cell_section, cell_section]);
    for (x = [-4, 4]) translate([x, 0, cell_section / 2]) rotate([90, 0, 0])
        cylinder(d = cell_section - 2.5, h = 2 * cell_section, center = true);
}

module clip_in_place() translate([0, clip_y, carrier_z]) imu_clip();

module back_half() render() intersection() {
    children();
    translate([0, 100, -1]) block([300, 200, 200]);
}

module overload_screw() translate([grip_x, 0, cell_height - 20.5]) {
    cylinder(d = stop_screw, h = 20);
    translate([0, 0, -stop_screw]) cylinder(d = 1.75 * stop_screw, h = stop_screw);
}

// One part at a time, since joining them first takes several times as long.
module meeting_the_pedestal() for (n = [0 : $children - 1]) intersection() {
    translate([0, 0, bend]) pedestal();
    children(n);
}

// For the pictures: a line from a point on a part to its name, in a plane that is turned by `facing`.
module label(words, point, offset, size, facing) color("Black") translate(point) rotate(facing) linear_extrude(0.1) {
    circle(r = size / 6);
    hull() for (end = [[0, 0], offset]) translate(end) circle(r = size / 24);
    translate(offset + [sign(offset.x) * size / 3, 0])
        text(words, size, halign = offset.x < 0 ? "right" : offset.x > 0 ? "left" : "center",
             valign = offset.x == 0 ? "top" : "center");
}

if (part == "stand") {
    for (tag = [["Plate for Tipsy Tower", [44, 20, 185], [20, 8]], ["IMU clip", [13, 28, 127], [24, 0]],
                 ["Carrier", [-37, -17, 104], [-12, 0]], ["Load cell", [40, 0, 72], [16, 0]],
                 ["Pedestal", [42, 19, 35], [45, 0]], ["Plate for Teeter Tower", [160, 20, 98], [0, -14]],
                 ["Plate for Tower of Power", [-118, -108, 112], [0, -18]]])
        label(tag[0], tag[1], tag[2], 6, [64, 0, 25]);  // The angles of its camera in render.py
    color("SteelBlue") render() pedestal();
    translate([0, 0, 30]) color("Silver") render() cell();
    translate([0, 0, 50]) color("Orange") render() carrier();
    translate([0, 0, 72]) color("Crimson") render() clip_in_place();
    translate([0, 0, 125]) color("SeaGreen") render() plate_tipsy_tower();
    translate([140, 66, 50]) color("SeaGreen") render() plate_teeter_tower();
    translate([-135, -63, 125]) rotate([-165, 0, 25]) translate([0, 0, -plate_z])
        color("SeaGreen") render() plate_tower_of_power();
} else if (part == "cutaway") {
    color("SteelBlue") back_half() pedestal();
    color("Silver") back_half() cell();
    color("Orange") back_half() carrier();
    color("SeaGreen") back_half() plate_tower_of_power();
    color("Red") overload_screw();
    for (tag = [["Plate", [-30, 66], [-24, 10]], ["Carrier", [-30, 55], [-26, 6]], ["Load cell", [-30, 42], [-26, 0]],
                 ["M5 screws", [-35, 27], [-21, 0]], ["Pedestal", [-60, 2], [0, -9]], ["M4 screws", [35, 54], [19, 10]],
                 ["A paper's gap", [grip_x, 35.8], [24, 3]], ["Overload screw", [grip_x, 27], [24, 0]]])
        label(tag[0], [tag[1].x, -3, tag[1].y], tag[2], 3.4, [90, 0, 0]);
} else if (part == "clash") {
    // Empty, unless something that is weighed would touch the pedestal when the cell bends by `bend`.
    meeting_the_pedestal() {
        carrier();
        clip_in_place();
        plate_tipsy_tower();
        plate_teeter_tower();
        plate_tower_of_power();
    }
} else if (part == "lifted") {
    // Where the pegs meet the carrier, with the plate turned and lifted.
    intersection() {
        carrier();
        translate([0, 0, lift]) pegs();
    }
}
else if (part == "pedestal") pedestal();
else if (part == "carrier") upside_down(plate_z) carrier();
else if (part == "imu_clip") imu_clip();
else if (part == "plate_tipsy_tower") to_print(tipsy_tower_top) plate_tipsy_tower();
else if (part == "plate_teeter_tower") to_print(teeter_tower_top, square = true) plate_teeter_tower();
else if (part == "plate_tower_of_power") to_print(tower_of_power_top) plate_tower_of_power();
else assert(false, str("There is no part called ", part));
