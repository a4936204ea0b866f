"""An etcd cluster on loopback, and processes whose lines a test waits for."""

import base64
import contextlib
import json
import os
import queue
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request

PATIENCE = 90  # The seconds after which a wait fails.


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            print(f"Skipped: {program} is not installed.")
            sys.exit(77)


def need_etcd_3_5():
    """Puts first on the path the folder that ETCD_3_5 names. See scripts/packages.sh."""
    folder = os.environ.get("ETCD_3_5", "")
    if not folder or not shutil.which("etcd", path=folder):
        print("Skipped: ETCD_3_5 does not name a folder that has etcd 3.5.")
        sys.exit(77)
    os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]
    assert "Version: 3.5." in subprocess.check_output(["etcd", "--version"], text=True)


def free_ports(count):
    """Returns ports from below the range that outgoing connections take theirs from."""
    ports = []
    for port in range(20000 + os.getpid() % 600 * 20, 32768):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in free_ports.given:
            free_ports.given.add(port)
            ports.append(port)
        if len(ports) == count:
            return ports
    raise OSError("no free ports")


free_ports.given = set()


def until(attempt):
    """Calls `attempt` until it raises no OSError, and returns its result."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return attempt()
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def open_url(request, context=None):
    handlers = [urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)]
    return urllib.request.build_opener(*handlers).open(request, timeout=5)


def encode(text):
    return base64.b64encode(str(text).encode()).decode()


class Cluster:
    """`tls` is an ssl.SSLContext for the cluster's own calls, if its flags turn TLS on."""

    def __init__(self, size=3, flags=(), tls=None):
        self.folder = tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None)
        ports = free_ports(2 * size)
        self.urls = [f"{'https' if tls else 'http'}://127.0.0.1:{port}" for port in ports[:size]]
        self.peers = [f"http://127.0.0.1:{port}" for port in ports[size:]]
        self.flags, self.tls = list(flags), tls
        self.members = {}
        self.headers = {}
        self.token = "first"  # The cluster's id is made from this, and from the peers.

    def __enter__(self):
        self.start(*range(len(self.urls)))
        try:
            self.call("kv/range", key=encode("a"))
        except OSError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop(*self.members, how=signal.SIGKILL)
        self.folder.cleanup()

    def identity(self, i):
        return [f"--name=m{i}", f"--data-dir={self.folder.name}/{i}", f"--initial-advertise-peer-urls={self.peers[i]}",
                "--initial-cluster=" + ",".join(f"m{k}={peer}" for k, peer in enumerate(self.peers)),
                "--initial-cluster-token=" + self.token]

    def start(self, *indexes):
        beat = 50 if len(self.urls) > 1 else 10  # A lone member need not wait to elect itself.
        for i in indexes:
            self.members[i] = subprocess.Popen(
                ["etcd", *self.identity(i), f"--listen-peer-urls={self.peers[i]}",
                 f"--listen-client-urls={self.urls[i]}", f"--advertise-client-urls={self.urls[i]}",
                 f"--heartbeat-interval={beat}", f"--election-timeout={10 * beat}", *self.flags],
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def stop(self, *indexes, how=signal.SIGKILL):
        for i in indexes:
            self.members[i].send_signal(how)
        for i in indexes:
            self.members.pop(i).wait()

    def snapshot(self, *flags):
        path = tempfile.mkdtemp(dir=self.folder.name) + "/snapshot"
        subprocess.run(["etcdctl", "--endpoints=" + self.urls[0], *flags, "snapshot", "save", path],
                       check=True, capture_output=True)
        return path

    def restore(self, snapshot=None, new_id=False):
        """Replaces every member with one that has the snapshot, or else no data."""
        self.stop(*self.members)
        self.token += "+" * new_id
        for i in range(len(self.urls)):
            shutil.rmtree(f"{self.folder.name}/{i}")
            if snapshot:
                subprocess.run(["etcdctl", "snapshot", "restore", snapshot, *self.identity(i)],
                               check=True, capture_output=True)
        self.start(*range(len(self.urls)))

    def ask(self, member, path, **body):
        request = urllib.request.Request(f"{self.urls[member]}/v3/{path}", json.dumps(body).encode(), self.headers)
        with open_url(request, self.tls) as reply:
            return json.load(reply)

    def call(self, path, **body):
        return until(lambda: self.ask(next(iter(self.members)), path, **body))

    def write(self, values, prefix="/app/"):
        """Puts the keys in one transaction, and returns its revision. None deletes a key."""
        steps = [{"request_delete_range": {"key": encode(prefix + name)}} if text is None else
                 {"request_put": {"key": encode(prefix + name), "value": encode(text)}}
                 for name, text in values.items()]
        return int(self.call("kv/txn", success=steps)["header"]["revision"])

    def leader(self):
        def find():
            for i in self.members:
                state = self.ask(i, "maintenance/status")
                if state.get("leader") == state["header"]["member_id"]:
                    return i
            raise OSError("no member leads")

        return until(find)


class Process:
    """A program that is asked to end by closing its input, and must then exit with 0."""

    def __init__(self, *command, env=None):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, text=True, env=env)
        self.was_killed = False
        self.lines = []  # All that it has printed.
        self.unread = queue.SimpleQueue()
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self):
        for line in self.process.stdout:
            self.lines.append(line.rstrip("\n"))
            self.unread.put(self.lines[-1])
        self.unread.put(None)

    def expect(self, pattern):
        """Skips lines up to the first that begins with `pattern`, and returns that one."""
        try:
            while (line := self.unread.get(timeout=PATIENCE)) is not None:
                if re.match(pattern, line):
                    return line
        except queue.Empty:
            pass
        raise AssertionError(f"no {pattern!r} in:\n" + "\n".join(self.lines[-20:]))

    def tell(self, command):
        print(command, file=self.process.stdin, flush=True)
        return self.expect("done")[len("done "):]

    def reach(self, pattern):
        """Waits for a state that `pattern` matches whole: three values, and then the sources' errors."""
        deadline = time.monotonic() + PATIENCE
        while not re.fullmatch(pattern, state := self.tell("state")):
            assert time.monotonic() < deadline, f"{state!r} is not {pattern!r}"
            time.sleep(0.02)

    def kill(self):
        self.was_killed = True
        self.process.kill()
        self.process.wait()

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def commits(self):
        return [tuple(map(int, line.split()[1:])) for line in self.lines if line.startswith("commit ")]

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.stdin.close()
        try:
            status = self.process.wait(0 if failure else PATIENCE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            status = self.process.wait()
        self.reader.join()
        self.process.stdout.close()
        assert failure or self.was_killed or status == 0, f"exit status {status} after:\n" + "\n".join(self.lines[-40:])


def follow(program, endpoints, *flags, env=None):
    return Process(program, "--endpoints=" + ",".join(endpoints), *flags, env=env)
