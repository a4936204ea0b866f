import asyncio
import concurrent.futures
import contextlib
import gc
import multiprocessing
import random
import sys
import threading

import probe
import pytest
import uvloop

import knobs


def holding(option, value):
    with option(value):
        while True:
            yield probe.read()


def test_cpp_on_this_thread_sees_a_block_and_other_threads_do_not(n):
    with n(2), concurrent.futures.ThreadPoolExecutor(1) as pool:
        assert (probe.read(), n.global_value) == (2, 1)
        assert pool.submit(knobs.bind(probe.read)).result() == 2
        assert pool.submit(probe.read).result() == 1
    assert probe.read() == 1


def test_a_decorator_is_reentrant_and_a_block_is_not(n):
    block = n(2)

    @block
    def descend(depth):
        return descend(depth - 1) if depth else 1 / 0

    with pytest.raises(ZeroDivisionError):
        descend(3)
    with block, pytest.raises(RuntimeError, match="in use"):
        block.__enter__()
    assert probe.read() == 1


def test_a_generator_carries_nothing_out_of_an_enclosing_block(n, define):
    other = define(0)
    for inner in [other, n]:
        with n(2):
            generator = holding(inner, 3)
            next(generator)
        assert probe.read() == 1
        generator.close()
        assert (probe.read(), other.value) == (1, 0)


def test_the_end_of_a_generator_leaves_a_later_block_alone(n):
    generator = holding(n, 2)
    next(generator)
    with n(3):
        generator.close()
        assert probe.read() == 3


def test_a_context_manager_of_the_users_may_hold_a_block(n):
    @contextlib.contextmanager
    def four():
        with n(4):
            yield

    with four():
        assert probe.read() == 4
    assert probe.read() == 1


def test_a_decorated_generator_keeps_its_overrides_to_itself(n):
    @n(2)
    def steps():
        yield probe.read()
        with n(3):
            try:
                yield probe.read()
            except KeyError:
                yield probe.read()
        return probe.read()

    generator = steps()
    assert [next(generator), probe.read(), next(generator), probe.read()] == [2, 1, 3, 1]
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        assert pool.submit(generator.throw, KeyError()).result() == 3
    with pytest.raises(StopIteration, match="2"):
        next(generator)


def test_the_garbage_collector_may_end_a_block_on_another_thread(n, request):
    gc.disable()
    request.addfinalizer(gc.enable)
    cycle = [holding(n, 2)]
    cycle.append(cycle)
    assert next(cycle[0]) == 2
    del cycle
    collector = threading.Thread(target=gc.collect)
    collector.start()
    collector.join()
    assert probe.read() == 1


@pytest.mark.parametrize("eager", [False, True][: 1 + (sys.version_info >= (3, 12))])
def test_random_tasks_see_only_their_own_and_their_parents_blocks(n, eager):
    choices = random.Random(1)
    children = []

    async def work(expected, depth):
        for _ in range(3):
            assert probe.read() == n.value == expected
            action = choices.randrange(3) if depth else 0
            if action == 0:
                await asyncio.sleep(0)
            elif action == 1:
                children.append(asyncio.create_task(work(expected, depth - 1)))
            else:
                with n(value := choices.randrange(10, 1000)):
                    await work(value, depth - 1)
        assert probe.read() == expected

    async def main():
        if eager:
            asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
        await asyncio.gather(*(work(2, 5) for _ in range(10)))
        for child in children:
            await child

    with n(2):
        asyncio.run(main())
    assert len(children) > 100
    assert probe.read() == 1


def test_the_first_block_in_a_loop_is_hidden_from_tasks_that_were_ready(python):
    script = """
        import asyncio

        async def first():
            import knobs, probe
            with knobs.option("probe_n")(2):
                await asyncio.sleep(0)
                return probe.read()

        async def second():
            import probe
            return probe.read()

        async def main():
            print(await asyncio.gather(first(), second()))

        asyncio.run(main())
    """
    assert python(script) == "[2, 1]\n"


def test_a_cancelled_task_or_a_dropped_async_generator_leaves_nothing(n):
    @n(2)
    async def sleeper():
        await asyncio.sleep(100)

    async def items():
        with n(3):
            yield

    async def main():
        task = asyncio.create_task(sleeper())
        async for _ in items():
            break
        for _ in range(3):
            await asyncio.sleep(0)
        task.cancel()
        return probe.read()

    assert asyncio.run(main()) == probe.read() == 1


def test_another_loop_needs_bind_for_a_block_that_can_suspend(n):
    async def request(value):
        with n(value):
            await asyncio.sleep(0)
            return probe.read()

    async def main():
        assert n(5)(probe.read)() == 5
        with pytest.raises(knobs.Error, match="bind"):
            await request(2)
        with pytest.raises(knobs.Error, match="bind"), contextlib.contextmanager(holding)(n, 2):
            pass
        return await asyncio.gather(*map(knobs.bind(request), [3, 4])), probe.read()

    assert uvloop.run(main()) == ([3, 4], 1)


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_a_context_reaches_all_that_a_call_leaves_to_do(n, run):
    async def read():
        await asyncio.sleep(0)
        return probe.read()

    async def stream():
        with n(4):
            yield await read()
            yield await read()

    async def parent():
        with n(3):
            child = asyncio.create_task(read())
        return await asyncio.gather(read(), child)

    async def main():
        items = n(2)(stream)()
        first = await anext(items), probe.read()
        return first, await asyncio.ensure_future(anext(items)), await n(5)(lambda: read())()

    frozen = knobs.Context.frozen()
    n.set(9)
    assert run(frozen.run(parent)) == [1, 3]
    assert run(main()) == ((4, 9), 4, 5)


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_context_goes_to_another_process(n, method):
    n.set(2)
    bound = knobs.bind(probe.read, knobs.Context.frozen())
    n.set(3)
    with multiprocessing.get_context(method).Pool(1, __import__, ["probe"]) as pool:
        assert pool.apply(bound) == 2
