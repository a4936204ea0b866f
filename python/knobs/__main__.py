"""Tells a build where this package keeps knobs' C++ library."""

import argparse
import pathlib

parser = argparse.ArgumentParser(prog="python -m knobs", description=__doc__)
parser.add_argument(
    "--cmake-dir", action="store_true", required=True, help="print the value for knobs_DIR"
)
parser.parse_args()
print(pathlib.Path(__file__).resolve().parent / "lib/cmake/knobs")
