"""Runs functions, generators and coroutines under overrides of their own."""

import functools
from collections.abc import Awaitable, Callable, Generator
from typing import Any, Generic, ParamSpec, TypeVar, cast

from knobs._core import Context, Override, Task

P = ParamSpec("P")
T = TypeVar("T")


def context_from_json(json: str) -> Context:
    return Context.from_json(json)


def _drive(context: Context, steps: Any) -> Generator[Any, Any, Any]:
    """Is `yield from steps`, but the overrides that they see and make are theirs alone."""
    task = Task(context)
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


class _Driven(Awaitable[Any]):
    def __init__(self, context: Context, coroutine: Any) -> None:
        self._steps = _drive(context, coroutine)

    def __await__(self) -> Generator[Any, Any, Any]:
        return self._steps


def _kind_of(function: object) -> str:
    import inspect  # It is slow to import.

    if not callable(function):
        raise TypeError(f"expected a function, not {type(function).__name__}")
    if inspect.isasyncgenfunction(function):
        raise TypeError("put a `with` block inside an asynchronous generator instead")
    if inspect.iscoroutinefunction(function):
        return "coroutine"
    return "generator" if inspect.isgeneratorfunction(function) else "function"


class _Bound(Generic[P, T]):
    """Unlike a closure, this can be pickled."""

    def __init__(self, context: Context, function: Callable[P, T]) -> None:
        self._context, self._function = context, function

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._context.run(self._function, *args, **kwargs)


def bind(function: Callable[P, T], context: Context | None = None) -> Callable[P, T]:
    """Returns a function that runs under this thread's overrides, or a context's, wherever it runs.

    For a generator or coroutine function, that holds for every step.
    """
    bound = Context.current() if context is None else context

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await _Driven(bound, function(*args, **kwargs))

    def generator(*args: Any, **kwargs: Any) -> Any:
        return (yield from _drive(bound, function(*args, **kwargs)))

    kind = _kind_of(function)
    if kind == "function":
        return _Bound(bound, function)
    return cast(
        Callable[P, T], functools.wraps(function)(coroutine if kind == "coroutine" else generator)
    )


def decorate(override: Override, function: Callable[..., Any]) -> Callable[..., Any]:
    def plain(*args: Any, **kwargs: Any) -> Any:
        with override._copy():
            return function(*args, **kwargs)

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        with override._copy():
            return await function(*args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Any:
        with override._copy():
            context = Context.current()
        return (yield from _drive(context, function(*args, **kwargs)))

    wrappers: dict[str, Callable[..., Any]] = {
        "function": plain,
        "coroutine": coroutine,
        "generator": generator,
    }
    return functools.wraps(function)(wrappers[_kind_of(function)])
