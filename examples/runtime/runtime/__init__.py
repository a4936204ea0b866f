"""A small runtime. Its options are defined in two extension modules, and here."""

import knobs
from runtime import compiler, executor

enable_x64 = knobs.option("rt_enable_x64")
precision = knobs.option("rt_precision")
steps = knobs.define("rt_steps", 2, "Training steps.", min=1)


def step() -> str:
    """Compiles a kernel in one module, and runs it in the other."""
    return f"{compiler.compile('matmul')} in {executor.run()} bits"
