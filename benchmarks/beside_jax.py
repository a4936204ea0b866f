#!/usr/bin/env python3
"""Measures the Python package beside JAX. scripts/test_python --benchmark runs this."""

import statistics
import subprocess
import sys
import timeit

import jax

import knobs

ROUNDS = 21


def row(work, unit, time_of, ours, theirs):
    """The two take turns."""
    times = [(time_of(ours), time_of(theirs)) for _ in range(ROUNDS)]
    our_time, their_time = map(statistics.median, zip(*times, strict=True))
    ratio = our_time / their_time
    print(f"| {work} | {our_time:.0f} {unit} | {their_time:.0f} {unit} | {ratio:.2f} |")


def nanoseconds(statement):
    return lambda names: timeit.timeit(statement, globals=names, number=100_000) * 1e4


def import_milliseconds(module):
    script = (
        f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    )
    return 1000 * float(subprocess.check_output([sys.executable, "-c", script]))


ours = {"option": knobs.define("jax_enable_x64", False, ""), "config": knobs.config}
theirs = {"option": jax.enable_x64, "config": jax.config}
print("| Work | knobs | JAX | Ratio |\n|---|---|---|---|")
for statement in ["option.value", "config.jax_enable_x64", "with option(True): pass"]:
    row(f"`{statement}`", "ns", nanoseconds(statement), ours, theirs)
both = nanoseconds("with option(True): pass\nwith option(False): pass")
row("Two such blocks, of different values", "ns", both, ours, theirs)
row("`import`", "ms", import_milliseconds, "knobs", "jax")
