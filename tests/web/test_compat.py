"""The linter that holds the page to the oldest supported browsers."""

import re
import subprocess
from pathlib import Path

CHECK = Path(__file__).with_name("compat") / "check.js"
TOO_NEW = {
    "page.js": [
        "AbortSignal.timeout(1);",
        "[1].at(0);",
        'document.querySelector("dialog")?.showModal();',
        "structuredClone({});",
        "/(?<=a)b/;",
        "await 1;",
    ],
    "page.css": [
        "a:is(b) { color: red }",
        "a { translate: 1px }",
        "a { height: 1dvh }",
        "a { grid-template-columns: subgrid }",
        "a { color: color-mix(in srgb, red, blue) }",
        "@media (width > 1px) { a { color: red } }",
        "a { b { color: red } }",
    ],
}
FINE = {
    "page.js": [
        '"a".replaceAll("a", "b");',
        "({ at: 1 }).at;",
        "// compat: excused.",
        "[1].at(0);",
        "export {};",
    ],
    "page.css": ["a { inset: 0; gap: 1px }", "@supports (height: 1dvh) { a { height: 1dvh } }"],
}


def test_it_finds_each_line_that_is_too_new_and_no_other(program, tmp_path):
    for name, lines in TOO_NEW.items():
        (tmp_path / name).write_text("\n".join([*lines, *FINE[name]]))

    ran = subprocess.run([program("node"), CHECK, tmp_path], capture_output=True, text=True)

    expected = {(name, str(line + 1)) for name, lines in TOO_NEW.items() for line in range(len(lines))}
    assert (ran.returncode, set(re.findall(r"(page\.\w+):(\d+):", ran.stdout))) == (1, expected), ran.stderr
