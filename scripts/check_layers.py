#!/usr/bin/env python3
"""Checks that includes point one way, and that the core's data stays private.

Usage: check_layers.py [ROOT]

1. A file in src/ includes only its own folder and those before it in FOLDERS.
2. No modules include each other, directly or through others. A module is a
   header in src/ together with the source file of the same name.
3. A folder in MAY_USE includes only its own headers and those listed for it,
   and has none of the names in CORE_DATA.
4. Only the files in BRIDGE use the internals of Abseil's flags.
5. An installed header includes nothing from src/.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

CORE = ["base", "value", "option", "thread", "core", "api"]  # knobs::core
FOLDERS = [*CORE, "files", "report", "flags", "etcd", "gflags", "admin", "knobsctl"]

# The public headers that count as part of a folder. Any folder may use the rest.
PUBLIC = {
    "api": ["any_option.h", "config.h", "context.h", "option.h", "transaction.h"],
    "files": ["files.h"],
    "flags": ["child.h", "flags.h", "knobs.h"],
    "etcd": ["etcd.h"],
    "gflags": ["gflags.h"],
    "admin": ["admin.h"],
}
OWNER = {Path("include/knobs", h): name for name, hs in PUBLIC.items() for h in hs}

# The headers of core/ that offer operations, and keep the data to themselves.
OPERATIONS = (
    "adoption|checkpoint|commit|content|evaluation|keys|lookup"
    "|naming|proposal|providers|registration|secrets|start_up|validation|winners"
)
CORE_INTERFACE = rf"include/.*|src/(base|value)/.*|src/core/({OPERATIONS})\.h"
MAY_USE = {
    "files": CORE_INTERFACE,
    "report": r"include/knobs/(\w+|internal/support)\.h|src/base/.*",
    "flags": rf"{CORE_INTERFACE}|src/(files|report)/.*",
    "etcd": r"include/.*",
    "gflags": rf"{CORE_INTERFACE}|src/(files|flags)/.*",
    "admin": r"include/.*|src/(base|report)/.*",
    "knobsctl": r"include/.*|src/(base|etcd)/.*|src/admin/protocol\.h",
}
CORE_DATA = r"\b(?:registry_mutex|commit_mutex|CommitLock|State|Drafts?|Published)\b"
BRIDGE = Path("src/flags/bridge")
COMMENT_OR_LITERAL = r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""


def includes(root: Path, path: Path, text: str) -> Iterator[Path]:
    """Yields the project's own headers that a file includes."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.MULTILINE):
        places = [root / folder / name for folder in (path.parent, "include", "src")]
        yield from [p.resolve().relative_to(root) for p in places if p.is_file()][:1]


def folder_of(path: Path) -> str:
    """Returns a file's folder in src/, or "" for an installed header."""
    return path.parts[1] if path.parts[0] == "src" else ""


def problems_of(path: Path, text: str, headers: list[Path]) -> Iterator[str]:
    folder = folder_of(path)
    if folder and folder not in FOLDERS:
        yield "is in none of the folders that this script lists"
        return
    within_reach = FOLDERS[: FOLDERS.index(folder) + 1] if folder else []
    for header in headers:
        if folder_of(header) == folder:
            continue
        if not folder:
            yield f"includes {header}, which is not installed"
        elif OWNER.get(header, folder_of(header)) not in ["", *within_reach]:
            yield f"includes {header}, which is in a higher folder"
        elif not re.fullmatch(MAY_USE.get(folder, ".*"), header.as_posix()):
            yield f"includes {header}, which {folder}/ may not use"
    if folder in MAY_USE:
        code = re.sub(COMMENT_OR_LITERAL, " ", text)
        for name in sorted(set(re.findall(CORE_DATA, code))):
            yield f"names {name}, which is the core's data"
    if path.parent != BRIDGE and re.search(r"flags[_/]internal|abseil::", text):
        yield f"uses the internals of Abseil's flags, outside {BRIDGE}"


def problems(root: Path) -> Iterator[str]:
    uses: dict[Path, set[Path]] = {}
    for file in sorted([*root.glob("include/**/*.h"), *root.glob("src/**/*.[hc]*")]):
        path, text = file.relative_to(root), file.read_text(encoding="utf-8")
        headers = list(includes(root, path, text))
        yield from (f"{path} {what}" for what in problems_of(path, text, headers))
        module = path.with_suffix("")
        others = {header.with_suffix("") for header in headers} - {module}
        uses.setdefault(module, set()).update(others)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "these include each other: " + " -> ".join(map(str, error.args[1][::-1]))


if __name__ == "__main__":
    checkout = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    sys.exit("\n".join(problems(checkout.resolve())) or 0)
