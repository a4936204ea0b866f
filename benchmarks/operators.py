#!/usr/bin/env python3
"""Measures knobsctl and the admin. Usage: operators.py SERVED KNOBSCTL

SERVED is tests/admin/served.cc. Both are built with optimisation.
"""

import contextlib
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

from etcd_fleet import PROCESSES, Cluster, await_all, connect, encode, need, post
from table import alone, compare, heading

SERVED, KNOBSCTL = sys.argv[1:]
ROUNDS = 200


def start(stack, *flags):
    process = stack.enter_context(subprocess.Popen([SERVED, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    stack.callback(process.kill)
    await_all([process.stdout.fileno()], b"ready")
    return process


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def milliseconds(rounds, *works):
    """The works take turns. Each is given a number that no other call has."""
    times = [[] for _ in works]
    for i in range(rounds * len(works)):
        time.sleep(0.05)  # For what the last one left to do.
        began = time.perf_counter()
        works[i % len(works)](i + 1)
        times[i % len(works)].append(1000 * (time.perf_counter() - began))
    return times


def one_process(etcd, folder, stack):
    sockets = {count: f"{folder}/{count}" for count in (0, 1000, 10000)}
    servers = [start(stack, f"--test_socket={path}", f"--test_extra={count}") for count, path in sockets.items()]
    etcd.write({"app_qps": 1})
    times = milliseconds(ROUNDS, lambda _: run(KNOBSCTL, "-s", sockets[0], "get", "app_qps"),
                         lambda _: run("etcdctl", "--endpoints=" + etcd.urls[0], "get", "/app/app_qps"))
    compare("`knobsctl get`", "`etcdctl get`", "ms", list(zip(*times)))
    times = milliseconds(30, *[lambda _, n=n: run(KNOBSCTL, "-s", sockets[n], "list") for n in (10000, 1000)])
    compare("`list` of 10,000 options", "Of 1,000", "ms", list(zip(*times)))

    def used():
        tasks = pathlib.Path(f"/proc/{servers[0].pid}/task")
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks.iterdir())

    run(KNOBSCTL, "-s", sockets[0], "set", "app_qps=5", "--for", "1h")
    time.sleep(1)
    before = used()
    time.sleep(10)
    alone("The processor time of an idle server in 10 s", used() - before, "ns")


def fleet(etcd, stack):
    outputs = [start(stack, "--app_burst=1000000", f"--test_etcd={etcd.urls[i % len(etcd.urls)]}").stdout.fileno()
               for i in range(PROCESSES)]
    leader = etcd.urls[etcd.leader()]
    writer = stack.enter_context(connect(leader))

    def reach(value):
        post(writer, "kv/put", key=encode("/app/app_qps"), value=encode(value))
        await_all(outputs, f"qps {value} .".encode())
        writer.getresponse().read()

    def change(*flags):
        return lambda value: run(KNOBSCTL, "--etcd", leader, "--prefix", "/app/", "set", f"app_qps={value}", "--force", *flags)

    reached, waited, dry = milliseconds(ROUNDS, lambda value: reach(1000 + value), change("--wait"),
                                        change("--wait", "--dry-run"))
    own = statistics.median(dry)
    compare(f"`set --wait` for {PROCESSES} processes, less its dry run's {own:.1f} ms", "A put reaching them all",
            "ms", [(time_ - own, peer) for time_, peer in zip(waited, reached)])


if __name__ == "__main__":
    need("etcd", "etcdctl")
    os.environ.pop("KNOBSCTL_SOCKET", None)
    heading("Operators")
    with Cluster(1) as cluster, tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as processes:
        one_process(cluster, scratch, processes)
    with Cluster() as cluster, contextlib.ExitStack() as processes:
        fleet(cluster, processes)
