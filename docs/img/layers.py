"""Draws layers.svg, in the order that import-linter holds."""

import tomllib
from pathlib import Path

HERE = Path(__file__).parent
OUT, RUNNING, SIMULATED, PURE = "#cfe3ff", "#ffe9b8", "#e6d9ff", "#cdeed8"
KINDS = {
    OUT: "Ways in and out",
    RUNNING: "The running service",
    PURE: "No I/O, no clock",
    SIMULATED: "Simulator",
}
PACKAGES = {
    "cli": (OUT, "One module for each command"),
    "terminal": (SIMULATED, "The demo"),
    "mock": (SIMULATED, "The whole product on emulated chips: stage, evening, scenes"),
    "doctor": (OUT, "Finds what is wrong with a rig"),
    "web": (OUT, "API and page"),
    "mqtt": (OUT, "Home automation"),
    "service": (RUNNING, "Wiring, the core and its threads, systemd"),
    "drill": (RUNNING, "The guided lesson, and its report card"),
    "calibrate": (RUNNING, "The guided calibration"),
    "store": (RUNNING, "Journal, history, calibration, profiles, disputes, backup"),
    "recordings": (RUNNING, "Reading, writing, the black box, scores and plots"),
    "config": (RUNNING, "The one TOML file"),
    "games": (RUNNING, "The bundle, the catalogue, and a folder for each game"),
    "sim": (SIMULATED, "The kit that virtual tables and bots are made of"),
    "cues": (PURE, "A view becomes lights and sound"),
    "referee": (PURE, "Events and presses become calls and questions"),
    "rules": (PURE, "(state, move) → state"),
    "detect": (PURE, "Samples → events"),
    "errors": (RUNNING, "UserError"),
    "text": (RUNNING, "Other people's text"),
    "towerkeeper_hw": (OUT, "Drivers, and the same chips emulated"),
}
LEFT, WIDTH, ROW = 50, 620, 32


def box(x: float, y: float, width: float, name: str) -> str:
    colour, job = PACKAGES[name]
    return (
        f'<rect x="{x}" y="{y}" width="{width - 4}" height="{ROW - 4}" rx="5" fill="{colour}"/>'
        f'<text x="{x + 12}" y="{y + 19}" font-family="monospace" font-weight="bold">{name}</text>'
        f'<text x="{x + 145}" y="{y + 19}">{job}</text>'
    )


def main() -> None:
    contracts = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text())["tool"]["importlinter"]
    [layers] = (each["layers"] for each in contracts["contracts"] if each["type"] == "layers")
    rows = [layer.split(" | ") for layer in [*layers, "towerkeeper_hw"]]
    foot = 12 + ROW * len(rows)
    shapes = [
        box(LEFT + WIDTH / len(row) * column, 12 + ROW * number, WIDTH / len(row), name)
        for number, row in enumerate(rows)
        for column, name in enumerate(row)
    ]
    for x, (colour, kind) in zip((LEFT, LEFT + 155, LEFT + 345, LEFT + 510), KINDS.items(), strict=True):
        shapes.append(f'<rect x="{x}" y="{foot + 10}" width="16" height="16" rx="3" fill="{colour}"/>')
        shapes.append(f'<text x="{x + 22}" y="{foot + 23}">{kind}</text>')
    shapes.append(f'<path d="M36 14V{foot - 6}m-5-10 5 10 5-10" fill="none" stroke="#555" stroke-width="2"/>')
    shapes.append(f'<text transform="translate(24 {foot / 2 + 70}) rotate(-90)">Imports only run down</text>')
    (HERE / "layers.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 10} {foot + 38}" width="680" '
        'font-family="sans-serif" font-size="13" fill="#1c1c28">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
