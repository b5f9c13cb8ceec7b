// The room that a Pi takes with its plugs in, in millimetres. Nothing here is printed.
// The origin is under the board's corner between the SD card and the power socket.

// Each model: the board, the height of its parts or cooler, where plugs go into the power edge, and into the far end.
// On the power edge they are the power, and the speaker's jack or a Zero's USB.
// The sockets' centres agree with NopSCADlib's boards (Zero, 3 and 4) and AnchorSCAD's (5).
PI_MODELS = [
    ["zero", [65, 30], 8, [54, 41.4], []],
    ["3", [85, 56], 16, [10.6, 53.5], [29, 47]],
    ["4", [85, 56], 16, [11.2, 54], [9, 27]],
    ["5", [85, 56], 16, [11.2], [29.1, 47]],
];

function pi_model(name) = [for (model = PI_MODELS) if (model[0] == name) model][0];
function pi_holes(name) = [for (x = [3.5, 61.5], y = [3.5, pi_model(name)[1].y - 3.5]) [x, y]];

module pi_board(name) {
    size = pi_model(name)[1];
    cube([size.x, size.y, 1.6]);
    translate([1, 1, 1]) cube([size.x - 2, size.y - 2, pi_model(name)[2]]);
    // The SD card, with a fingertip's room. On the large boards it is underneath.
    translate([-12, size.y / 2 - 6, name == "zero" ? 1.6 : -2]) cube([26, 12, 2]);
}

module pi_plugs(name) {
    size = pi_model(name)[1];
    // Sockets on the header, and the bend of their wires.
    translate([7, size.y - 6.1, 1]) cube([51, 5.2, 28]);
    for (x = pi_model(name)[3]) translate([x - 6, -35, -1]) cube([12, 35, 10]);
    // Two USB plugs, one above the other, and the bend of their cables.
    for (y = pi_model(name)[4]) translate([size.x - 1, y, 1]) {
        translate([0, -8.5, 0]) cube([41, 17, 18]);
        translate([0, -3, 2]) cube([53, 6, 14]);
    }
}
