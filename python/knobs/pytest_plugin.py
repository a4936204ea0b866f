"""Fixtures that pytest finds by itself. Options that a test defines stay defined."""

import contextlib
from collections.abc import Iterator

import pytest

import knobs
from knobs import _core


@pytest.fixture
def knobs_config() -> Iterator[_core.Config]:
    """Gives knobs.config, and afterwards undoes what the test did to values and sources."""
    with contextlib.closing(_core.Saver(False)):
        yield knobs.config


@pytest.fixture
def knobs_defaults() -> Iterator[_core.Config]:
    """The same, but the test starts from the defaults, whatever the environment has."""
    with contextlib.closing(_core.Saver(True)):
        yield knobs.config
