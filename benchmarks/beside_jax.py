#!/usr/bin/env python3
"""Measures the Python package beside JAX. scripts/test_python --benchmark runs this."""

import subprocess
import sys
import timeit

import jax
from table import compare, heading, in_turns

import knobs

ROUNDS = 21


def row(work, unit, time_of, ours, theirs):
    compare(work, "JAX", unit, in_turns(ROUNDS, lambda: time_of(ours), lambda: time_of(theirs)))


def nanoseconds(statement):
    return lambda names: timeit.timeit(statement, globals=names, number=100_000) * 1e4


def import_milliseconds(module):
    script = (
        f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    )
    return 1000 * float(subprocess.check_output([sys.executable, "-c", script]))


ours = {"option": knobs.define("jax_enable_x64", False, ""), "config": knobs.config}
theirs = {"option": jax.enable_x64, "config": jax.config}
heading("Python")
for statement in ["option.value", "config.jax_enable_x64", "with option(True): pass"]:
    row(f"`{statement}`", "ns", nanoseconds(statement), ours, theirs)
both = nanoseconds("with option(True): pass\nwith option(False): pass")
row("Two such blocks, of different values", "ns", both, ours, theirs)
row("`import`", "ms", import_milliseconds, "knobs", "jax")
