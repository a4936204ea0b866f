#!/usr/bin/env python3
"""Checks that the library's includes point one way.

Usage: check_layers.py [ROOT]

A module is a header together with the source file of the same name. The rules:

1. A source file includes its own header first, and no two share a header.
2. A module includes only modules of its own folder and of those before it in
   FOLDERS. A header under include/ belongs to the folder of its source file. If
   it has none, it counts as whatever it includes.
3. No modules include each other, directly or through others.
4. Only the files in BRIDGE use the internals of Abseil's flags.
5. The files in ETCD include only each other and the headers that are installed.
"""

import graphlib
import pathlib
import re
import sys

FOLDERS = ["base", "value", "option", "thread", "registry", "sources", "access",
           "report", "flags", "api", "etcd"]
BRIDGE = pathlib.Path("src/flags/bridge")
ETCD = pathlib.Path("src/etcd")


def includes(root, path):
    """Returns the project's headers that `path` includes, in order."""
    found = []
    for name in re.findall(r'^#include ["<](.+?)[">]', (root / path).read_text(), re.MULTILINE):
        places = [root / folder / name for folder in (path.parent, "include", "src")]
        found += [place.resolve().relative_to(root) for place in places if place.is_file()][:1]
    return found


def problems(root):
    files = sorted(path.relative_to(root) for top in ("include", "src")
                   for path in (root / top).rglob("*") if path.suffix in (".h", ".cc"))
    uses = {path: set() for path in files if path.suffix == ".h"}
    folder = {}
    for path in files:
        included = includes(root, path)
        if path.parent != BRIDGE and re.search(r"flags[_/]internal|abseil::", (root / path).read_text()):
            yield f"{path} uses the internals of Abseil's flags, outside {BRIDGE}"
        if path.parent == ETCD and any(used.parts[0] == "src" and used.parent != ETCD for used in included):
            yield f"{path} includes a header that is not installed"
        module = path
        if path.suffix == ".cc":
            if not included or included[0].stem != path.stem:
                yield f"{path} must first include a header of its own name"
                continue
            module = included[0]
            if module in folder or module.parts[0] == "src" and module.parent != path.parent:
                yield f"{path} is not the one source file of {module}"
        if path.parts[0] == "src":
            folder[module] = path.parts[1]
            if folder[module] not in FOLDERS:
                yield f"{path} is in none of the folders that this script lists"
                return
        uses[module].update(set(included) - {module})

    try:
        order = list(graphlib.TopologicalSorter(uses).static_order())
    except graphlib.CycleError as error:
        yield "these include each other: " + ", ".join(map(str, error.args[1][1:]))
        return
    level = {}
    for module in order:
        highest = max((level[used] for used in uses[module]), default=0)
        level[module] = FOLDERS.index(folder[module]) if module in folder else highest
        for used in sorted(uses[module]):
            if level[used] > level[module]:
                yield (f"{module}, in {folder[module]}, includes {used}, "
                       f"which needs {FOLDERS[level[used]]}")


if __name__ == "__main__":
    here = pathlib.Path(__file__).resolve().parent.parent
    found = list(problems(pathlib.Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else here))
    sys.exit("\n".join(found) if found else 0)
