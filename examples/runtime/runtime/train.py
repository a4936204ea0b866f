"""Carries overrides to a thread pool, asyncio tasks, a generator and another process."""

import asyncio
import concurrent.futures
import multiprocessing
from collections.abc import Iterator

from absl import app

import knobs
import runtime


@runtime.precision("highest")
def exact_steps() -> Iterator[str]:
    for _ in range(runtime.steps.value):
        yield runtime.step()


async def request(x64: bool) -> str:
    with runtime.enable_x64(x64):
        await asyncio.sleep(0.01)  # The other request runs meanwhile.
        return runtime.step()


async def serve() -> list[str]:
    return list(await asyncio.gather(request(True), request(False)))


def main(_: list[str]) -> None:
    print("main:", runtime.step())
    print(knobs.explain("rt_enable_x64"))
    for result in exact_steps():
        print("generator:", result, "| between its steps:", runtime.precision.value)
    print("tasks:", asyncio.run(serve()))

    with runtime.precision("highest"), concurrent.futures.ThreadPoolExecutor() as pool:
        print("thread:", pool.submit(knobs.bind(runtime.step)).result())

    # A new process has none of the flags, so it is sent the values that decide what is compiled.
    with multiprocessing.get_context("spawn").Pool(1) as processes:
        print("process:", processes.apply(knobs.bind(runtime.step, knobs.Context.frozen())))


if __name__ == "__main__":
    knobs.parse_flags_with_absl()
    app.run(main)
