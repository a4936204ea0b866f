"""Installs knobs, and follows docs/tutorial.md word for word.

Usage: tutorial_test.py BUILD_DIRECTORY

A block after "Save this as `NAME`:" or "Replace `NAME`:" is a file, and one after "Add this to
`NAME`:" is the end of one. The commands of an `sh` block must succeed. Those of a `console` block
must print what the page shows.
"""

import difflib
import os
import pathlib
import re
import subprocess
import sys
import tempfile

PAGE = pathlib.Path(__file__).resolve().parents[2] / "docs/tutorial.md"
FOLDER_ON_PAGE = "/src/greet"


def run(command, folder):
    return subprocess.run(["bash", "-ec", command], cwd=folder, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def must_succeed(command, folder):
    result = run(command, folder)
    if result.returncode != 0:
        sys.exit(f"{command}\n{result.stdout}")


def differences(shown, folder):
    commands = re.findall(r"^\$ (.*)$", shown, re.MULTILINE)
    real = "".join(f"$ {command}\n{run(command, folder).stdout}" for command in commands)
    real = real.replace(str(folder), FOLDER_ON_PAGE)
    return difflib.unified_diff(shown.splitlines(True), real.splitlines(True), "page", "real")


def follow(folder):
    blocks = re.findall(r"(.*?)^```(\S+)\n(.*?)^```$", PAGE.read_text(), re.DOTALL | re.MULTILINE)
    if not any(language == "console" for _, language, _ in blocks):
        sys.exit("The page shows no output.")
    for prose, language, text in blocks:
        if language == "sh":
            must_succeed(text, folder)
        elif language == "console":
            yield from differences(text, folder)
        else:
            verb, name = re.search(r"(Save this as|Replace|Add this to) `(\S+)`:$",
                                   " ".join(prose.split())).groups()
            with open(folder / name, "a" if verb == "Add this to" else "w") as file:
                file.write(text)


with tempfile.TemporaryDirectory() as temporary:
    root = pathlib.Path(temporary).resolve()
    must_succeed(f"cmake --install '{sys.argv[1]}' --prefix prefix", root)
    os.environ["CMAKE_PREFIX_PATH"] = f"{root}/prefix:{os.environ.get('CMAKE_PREFIX_PATH', '')}"
    (root / "greet").mkdir()
    sys.exit("".join(follow(root / "greet")) or 0)
