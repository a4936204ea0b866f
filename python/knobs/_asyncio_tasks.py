"""Keeps a `with` block's override with its asyncio task.

C++ reads the thread's overrides, and knows nothing of tasks. So a context variable has each task's
open blocks, which new tasks inherit, and the thread is given those for each step of the task.
Python has no hook for a change of context, so the first block in a loop wraps two of asyncio's
methods.
"""

import asyncio
import contextvars
import functools
import inspect
import sys
import threading
from types import FrameType
from typing import Any

from knobs._core import Guard
from knobs._errors import Error


class Held:
    """The guard of one open block."""

    def __init__(self, guard: Guard, loop: asyncio.AbstractEventLoop) -> None:
        self.guard = guard
        self.task = asyncio.current_task(loop)
        self.is_abandoned = False

    def end(self) -> None:
        """Tasks that the block started keep the override, unless it ends outside its own task."""
        self.guard.end()
        loop = asyncio._get_running_loop()
        if loop is not None and self.task is asyncio.current_task(loop) and self in _open.get():
            _open.set(tuple(block for block in _open.get() if block is not self))
        else:
            self.is_abandoned = True
        self.task = None
        if (guard := _thread.guards.pop(self, None)) is not None:
            guard.end()


class _Thread(threading.local):
    def __init__(self) -> None:
        self.guards: dict[Held, Guard] = {}


_open: contextvars.ContextVar[tuple[Held, ...]] = contextvars.ContextVar("knobs", default=())
_thread = _Thread()


def _give_thread(blocks: tuple[Held, ...]) -> None:
    old, _thread.guards = _thread.guards, {}
    for guard in old.values():
        guard.end()
    for block in blocks:
        if not block.is_abandoned:
            _thread.guards[block] = block.guard.repeat()


@functools.cache
def _wrap_asyncio() -> None:
    run, create_task = asyncio.Handle._run, asyncio.BaseEventLoop.create_task

    def run_step(handle: Any) -> None:
        blocks = handle._context.get(_open, ())
        if blocks or _thread.guards:
            _give_thread(blocks)
        try:
            run(handle)
        finally:
            if _thread.guards:
                _give_thread(())

    # An eager task takes its first step in here, and may suspend inside a block.
    @functools.wraps(create_task)
    def create_and_restore(*args: Any, **kwargs: Any) -> Any:
        before = set(_thread.guards)
        try:
            return create_task(*args, **kwargs)
        finally:
            for block in _thread.guards.keys() - before:
                _thread.guards.pop(block).end()

    asyncio.Handle._run = run_step  # type: ignore[method-assign, assignment]
    asyncio.BaseEventLoop.create_task = create_and_restore  # type: ignore[method-assign]


def _can_suspend(frame: FrameType | None) -> bool:
    """Says whether a coroutine is entering the block, if only through a context manager."""
    while frame is not None and (
        frame.f_code.co_flags & inspect.CO_GENERATOR
        or frame.f_code.co_name in ("__enter__", "enter_context")
    ):
        frame = frame.f_back
    kinds = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    return frame is not None and frame.f_code.co_flags & kinds != 0


def enter(guard: Guard, loop: asyncio.AbstractEventLoop) -> Held:
    block = Held(guard, loop)
    if isinstance(loop, asyncio.BaseEventLoop):
        _wrap_asyncio()
        _open.set((*(other for other in _open.get() if not other.is_abandoned), block))
        _thread.guards[block] = guard.repeat()
        guard.end()
    elif _can_suspend(sys._getframe(1)):
        guard.end()
        raise Error(
            f"knobs cannot follow the tasks of {type(loop).__module__}, so other tasks would see "
            "this override; start this one as knobs.bind(function)(...)"
        )
    return block
