"""Runs functions, generators and coroutines under overrides of their own."""

import functools
import sys
import types
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any, Generic, ParamSpec, TypeVar, cast

from knobs._core import Context, Override, Task, is_in_slice

P = ParamSpec("P")
T = TypeVar("T")


def context_from_json(json: str) -> Context:
    return Context.from_json(json)


def _drive(task: Task, steps: Any) -> Generator[Any, Any, Any]:
    """Is `yield from steps`, but the overrides that they see and make are the task's."""
    resume, argument = steps.send, None
    while True:
        try:
            item = task.run(resume, argument)
        except StopIteration as stop:
            return stop.value
        try:
            resume, argument = steps.send, (yield item)
        except GeneratorExit:
            task.run(steps.close)
            raise
        except BaseException as error:
            resume, argument = steps.throw, error


class _Driven:
    def __init__(self, task: Task, awaitable: Any) -> None:
        self._steps = _drive(task, awaitable)

    def __await__(self) -> Generator[Any, Any, Any]:
        _bind_new_tasks()
        return self._steps


def _bind_new_tasks() -> None:
    """Makes the running loop pass a bound coroutine's overrides to the tasks that it starts."""
    asyncio = sys.modules.get("asyncio")
    loop: Any = asyncio and asyncio._get_running_loop()
    if loop is None or "create_task" in vars(loop):
        return

    def create_task(coroutine: Any, **kwargs: Any) -> Any:
        if is_in_slice():
            coroutine = _keep_under(Context.current(), coroutine)
        return type(loop).create_task(loop, coroutine, **kwargs)

    loop.create_task = create_task


async def _drive_coroutine(task: Task, coroutine: Any) -> Any:
    return await _Driven(task, coroutine)


async def _drive_items(task: Task, items: Any) -> AsyncGenerator[Any, Any]:
    resume, argument = items.asend, None
    while True:
        try:
            item = await _Driven(task, resume(argument))
        except StopAsyncIteration:
            return
        try:
            resume, argument = items.asend, (yield item)
        except GeneratorExit:
            await _Driven(task, items.aclose())
            raise
        except BaseException as error:
            resume, argument = items.athrow, error


_DRIVERS: dict[type, Callable[[Task, Any], Any]] = {
    types.GeneratorType: _drive,
    types.CoroutineType: _drive_coroutine,
    types.AsyncGeneratorType: _drive_items,
}


def _keep_under(context: Context, result: Any) -> Any:
    """A call that returns a generator or a coroutine has its work still to do."""
    driver = _DRIVERS.get(type(result))
    return result if driver is None else driver(Task(context), result)


def run(context: Context, function: Any, args: Any, kwargs: Any) -> Any:
    return _keep_under(context, Task(context).run(function, *args, **kwargs))


def _like(function: Any, call: Callable[..., Any]) -> Callable[..., Any]:
    """Returns `call`, or a wrapper of it that `inspect` takes for the same kind of function."""
    import inspect  # It is slow to import.

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Any:
        return (yield from call(*args, **kwargs))

    if not callable(function):
        raise TypeError(f"expected a function, not {type(function).__name__}")
    if inspect.iscoroutinefunction(function):
        return functools.wraps(function)(coroutine)
    return functools.wraps(function)(generator) if inspect.isgeneratorfunction(function) else call


class _Bound(Generic[P, T]):
    """Unlike a closure, this can be pickled."""

    def __init__(self, context: Context, function: Callable[P, T]) -> None:
        self._context, self._function = context, function

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return cast(T, run(self._context, self._function, args, kwargs))


def bind(function: Callable[P, T], context: Context | None = None) -> Callable[P, T]:
    """Returns a function that runs under this thread's overrides, or a context's, wherever it runs.

    If it returns a generator or a coroutine, that holds for every step.
    """
    return _like(function, _Bound(Context.current() if context is None else context, function))


def decorate(override: Override, function: Callable[..., Any]) -> Callable[..., Any]:
    if isinstance(function, type):
        raise TypeError("an override cannot decorate a class; decorate its methods")

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        with override._copy():
            result = function(*args, **kwargs)
            return _keep_under(Context.current(), result) if type(result) in _DRIVERS else result

    return _like(function, call)
