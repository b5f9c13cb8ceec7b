"""Makes the STL files in build/kit. With --pictures, also redraws the pictures and wiring diagrams."""

import argparse
import shutil
import subprocess
from pathlib import Path

KIT = Path(__file__).resolve().parent
STAND, CONSOLE = KIT / "stand.scad", KIT / "console.scad"
PARTS = {
    "pedestal": STAND,
    "carrier": STAND,
    "imu_clip": STAND,
    "plate_tipsy_tower": STAND,
    "plate_teeter_tower": STAND,
    "plate_tower_of_power": STAND,
    "console": CONSOLE,
    "console_floor_zero": CONSOLE,
    "console_floor_pi_3_4_5": CONSOLE,
}
# OpenSCAD's cameras: the point looked at, three angles, the distance.
VIEWS = {
    "stand": (STAND, "0,0,90,64,0,25,780"),
    "cutaway": (STAND, "0,0,38,80,0,0,300"),
    "console_view": (CONSOLE, "0,-4,36,32,0,0,400"),
    "console_inside": (CONSOLE, "0,8,18,42,0,200,480"),
}


def openscad(model: Path, part: str, output: Path, *options: str) -> subprocess.CompletedProcess[str]:
    command = ["openscad", "--hardwarnings", "-D", f'part="{part}"', "-o", output, *options, model]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def draw_wiring(harness: Path) -> str:
    from wireviz.wireviz import parse  # only the pictures need it

    return str(parse(harness.read_text(encoding="utf-8"), return_types="svg"))


def make(model: Path, part: str, output: Path, *options: str) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    if (ran := openscad(model, part, output, *options)).returncode:
        raise SystemExit(f"OpenSCAD could not make {part}:\n{ran.stderr}")
    print(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", action="store_true", help="needs Graphviz, and a screen or xvfb-run")
    pictures = parser.parse_args().pictures
    if not shutil.which("openscad"):
        raise SystemExit("OpenSCAD is not installed. On Debian: sudo apt install openscad")
    for part, model in PARTS.items():
        make(model, part, KIT.parents[1] / "build" / "kit" / f"{part}.stl")
    if pictures:
        for view, (model, camera) in VIEWS.items():
            options = (f"--camera={camera}", "--imgsize=1100,700", "--colorscheme=Tomorrow")
            make(model, view, KIT / "pictures" / f"{view}.png", *options)
        for harness in KIT.glob("wiring/*.yml"):
            harness.with_suffix(".svg").write_text(draw_wiring(harness), encoding="utf-8")


if __name__ == "__main__":
    main()
