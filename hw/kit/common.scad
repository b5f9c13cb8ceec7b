// What the stand and the console share, in millimetres.

wall = 2.4;
// Added to a hole that something must pass through. It depends on your printer.
play = 0.3;

$fa = 7.5;
$fs = 1.2;
hair = 0.01;

// Stands on z = 0.
module block(size) linear_extrude(size.z) square([size.x, size.y], center = true);

module rounded(size, radius) offset(radius) square([size.x, size.y] - 2 * [radius, radius], center = true);

module upside_down(top) translate([0, 0, top]) rotate([180, 0, 0]) children();
