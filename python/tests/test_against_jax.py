"""The same updates and nested blocks, on several threads, give the same reads as in JAX."""

import concurrent.futures
import contextlib
import random

import jax
import pytest

import knobs

VALUES = {
    "jax_enable_x64": (bool, [False, True]),
    "jax_debug_nans": (bool, [False, True]),
    "jax_numpy_rank_promotion": (str, ["allow", "warn", "raise"]),
    "jax_default_matmul_precision": (str | None, [None, "high", "highest"]),
}
THEIRS = {name: getattr(jax, name.removeprefix("jax_")) for name in VALUES}
OURS = {
    name: knobs.define(name, values[0], "", type=kind) for name, (kind, values) in VALUES.items()
}


@pytest.mark.parametrize("seed", range(5))
def test_reads_agree(seed):
    choices = random.Random(seed)
    for name, (_, values) in VALUES.items():
        jax.config.update(name, values[0])

    def step(blocks):
        name = choices.choice(list(VALUES))
        value = choices.choice(VALUES[name][1])
        action = choices.randrange(5)
        if action == 0:
            jax.config.update(name, value)
            knobs.config.update(name, value)
        elif action <= 2:
            blocks.append(contextlib.ExitStack())
            blocks[-1].enter_context(THEIRS[name](value))
            blocks[-1].enter_context(OURS[name](value))
        elif blocks:
            blocks.pop().close()

    def compare():
        for name in VALUES:
            assert OURS[name].value == THEIRS[name].value
            assert getattr(knobs.config, name) == getattr(jax.config, name)

    with contextlib.ExitStack() as stack:
        threads = [
            (stack.enter_context(concurrent.futures.ThreadPoolExecutor(1)), []) for _ in range(4)
        ]
        for _ in range(500):
            thread, blocks = choices.choice(threads)
            thread.submit(step, blocks).result()
            for other, _ in threads:
                other.submit(compare).result()
        for thread, blocks in threads:
            while blocks:
                thread.submit(blocks.pop().close).result()
    compare()
