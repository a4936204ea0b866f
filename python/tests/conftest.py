"""scripts/test_python installs knobs and the example, and puts probe on the path."""

import itertools
import os
import subprocess
import sys
import textwrap

import pytest

import knobs

_numbers = itertools.count()


@pytest.fixture(autouse=True)
def _undo_changes(knobs_config):
    pass


@pytest.fixture
def define():
    """knobs.define, with a name that no other test has."""
    return lambda default, **spec: knobs.define(f"t_{next(_numbers)}", default, "Help.", **spec)


@pytest.fixture
def n():
    """An option of C++'s, which probe.read() reads there."""
    import probe  # noqa: F401

    return knobs.option("probe_n")


@pytest.fixture
def python(tmp_path):
    """Runs a script in a new interpreter, which must end by itself, and returns its output."""

    def run(script, *arguments, status=0, **variables):
        (tmp_path / "script.py").write_text(textwrap.dedent(script))
        done = subprocess.run(
            [sys.executable, tmp_path / "script.py", *arguments],
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    return run
