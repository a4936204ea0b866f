#!/usr/bin/env python3
"""Measures what following etcd costs. Usage: etcd_fleet.py FOLLOWER

FOLLOWER is tests/etcd/follower.cc, built with optimisation.
"""

import contextlib
import http.client
import json
import os
import pathlib
import resource
import select
import statistics
import subprocess
import sys
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent / "tests/etcd"))
from harness import Cluster, encode, need
from table import alone, compare, heading

PROCESSES = 50
ROUNDS = 1000
KEYS = 100  # Under the prefix.
CONNECTIONS = 2000


def post(connection, path, **body):
    connection.request("POST", "/v3/" + path, json.dumps(body), {"Grpc-Metadata-hasleader": "true"})


def connect(url):
    return contextlib.closing(http.client.HTTPConnection(url[len("http://"):]))


def await_all(outputs, marker):
    """Reads from each file descriptor until it has given `marker`."""
    seen = {output: b"" for output in outputs}
    with select.epoll() as poller:
        for output in outputs:
            poller.register(output, select.EPOLLIN)
        while seen:
            for output, _ in poller.poll(30) or sys.exit(f"no {marker} from {len(seen)} of them"):
                seen[output] += os.read(output, 65536) or sys.exit(f"one ended with {seen[output]}")
                if marker in seen[output]:
                    poller.unregister(output)
                    del seen[output]


def latency(etcd, follower, stack):
    """The two groups have prefixes of their own, and take turns."""
    def start(command):
        process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        stack.callback(process.kill)
        return process.stdout.fileno()

    urls = [etcd.urls[i % len(etcd.urls)] for i in range(PROCESSES)]
    groups = {
        "knobs": ("/app/", "commit {} ", [
            start([follower, "--endpoints=" + url, f"--fleet_b={ROUNDS}"]) for url in urls]),
        "`etcdctl watch`": ("/peer/", "\n{}\n", [
            start(["etcdctl", "--endpoints=" + url, "watch", "--prefix", "--rev=1", "/peer/"]) for url in urls])}
    await_all(groups["knobs"][2], b"ready")
    writer = stack.enter_context(connect(etcd.urls[etcd.leader()]))
    times = {name: [] for name in groups}
    for value in range(1, ROUNDS + 21):
        for name, (prefix, marker, outputs) in groups.items():
            time.sleep(0.005)
            began = time.perf_counter()
            post(writer, "kv/put", key=encode(prefix + "fleet_a"), value=encode(value))
            await_all(outputs, marker.format(value).encode())
            if value > 20:
                times[name].append(1000 * (time.perf_counter() - began))
            writer.getresponse().read()

    compare(f"A change reaches {PROCESSES} processes", "`etcdctl watch`", "ms", list(zip(*times.values())))
    compare("Its 99th percentile", "`etcdctl watch`", "ms",
            [[statistics.quantiles(side, n=100)[-1] for side in times.values()]])


def cost(etcd, stack):
    """Plain connections send what a follower sends, and /proc tells what the member used."""
    proc = pathlib.Path(f"/proc/{etcd.members[0].pid}")
    prefix = {"key": encode("/app/"), "range_end": encode("/app0")}

    def memory():
        return int((proc / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    def processor_microseconds(count, work):
        def used():
            return sum(map(int, (proc / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")
        before = used()
        for i in range(count):
            work(i)
        return (used() - before) * 1e6 / count

    def read(**request):
        post(reader, "kv/range", **prefix, **request)
        reader.getresponse().read()

    def deliver(value):
        etcd.write({"fleet_a": f"value {value:06}"})
        await_all([watch.sock.fileno() for watch in watches], encode(f"value {value:06}").encode())

    revision = etcd.write({f"an_option_number_{i}": i for i in range(KEYS)})
    reader = stack.enter_context(connect(etcd.urls[0]))
    first_read = processor_microseconds(3000, lambda _: read(limit=500))
    check = processor_microseconds(3000, lambda _: read(limit=1, keys_only=True, serializable=True,
                                                        min_mod_revision=revision + 1))
    before = memory()
    watches = []
    for _ in range(CONNECTIONS):
        # A follower keeps a second connection for its checks.
        checker, watch = (stack.enter_context(connect(etcd.urls[0])) for _ in range(2))
        post(checker, "kv/range", key=encode("a"))
        checker.getresponse().read()
        post(watch, "watch", create_request=prefix)
        await_all([watch.sock.fileno()], b"created")
        watches.append(watch)
    held = (memory() - before) / CONNECTIONS
    event = processor_microseconds(30, deliver) / CONNECTIONS

    # With a status prefix, it keeps a third connection, a lease and a key.
    def call(connection, path, **body):
        post(connection, path, **body)
        return json.load(connection.getresponse())

    def put_status(i):
        connection, lease = reporters[i % CONNECTIONS]
        status = {"error": None, "host": "a-host-of-the-fleet-0001", "ignored": [], "keys": KEYS, "needs_restart": [],
                  "pid": i, "prefix": "/app/", "revision": revision + i, "hidden": [], "secrets": ["app_token"]}
        call(connection, "kv/put", key=encode(f"/app-status/process/{lease}"), value=encode(json.dumps(status)), lease=lease)

    def renew(i):
        connection, lease = reporters[i % CONNECTIONS]
        call(connection, "lease/keepalive", ID=lease)

    before = memory()
    reporters = []
    for i in range(CONNECTIONS):
        connection = stack.enter_context(connect(etcd.urls[0]))
        reporters.append((connection, call(connection, "lease/grant", TTL=600)["ID"]))
        put_status(i)
    status_held = (memory() - before) / CONNECTIONS
    status_put, renewal = (processor_microseconds(3 * CONNECTIONS, work) for work in (put_status, renew))

    alone(f"A member's memory for each process, with {KEYS} keys", held / 1000, "kB")
    alone("More with a status key", status_held / 1000, "kB")
    for work, time_ in [("Its processor time for a read of the prefix", first_read),
                        ("For a check of a silent watch", check), ("For a change", event),
                        ("For a write of the status key, after each change", status_put),
                        ("For a renewal of its lease, every `.timeout`", renewal)]:
        alone(work, time_, "µs")


if __name__ == "__main__":
    need("etcd", "etcdctl")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    heading("etcd")
    with Cluster() as cluster, contextlib.ExitStack() as processes:
        latency(cluster, sys.argv[1], processes)
    with Cluster(1) as cluster, contextlib.ExitStack() as connections:
        cost(cluster, connections)
