"""The admin's socket and state file, with real processes."""

import concurrent.futures
import gzip
import json
import os
import pathlib
import random
import resource
import signal
import socket
import stat
import subprocess
import threading
import time
import unittest

from admin_harness import SERVED, AdminTest, harness


def post(path, body, *headers):
    return "\r\n".join([f"POST {path} HTTP/1.1", f"Content-Length: {len(body)}", *headers, "", ""]).encode() + body


class SocketTest(AdminTest):
    def test_only_the_owner_may_connect_at_any_instant(self):
        self.folder.chmod(0o777)
        self.addCleanup(os.umask, os.umask(0))
        server = self.serve()
        modes, done = set(), threading.Event()

        def look():
            while not done.is_set():
                try:
                    modes.add(stat.S_IMODE(self.socket.stat().st_mode))
                except FileNotFoundError:
                    pass

        looker = threading.Thread(target=look)
        looker.start()
        for _ in range(100):
            server.tell("stop")
            self.assertEqual(server.tell("serve"), "OK")
        done.set()
        looker.join()
        self.assertEqual(modes, {0o600})

    @unittest.skipUnless(os.geteuid() == 0, "Only root can become another user.")
    def test_another_user_cannot_connect(self):
        self.folder.chmod(0o777)
        self.serve()
        for user, status in [(0, 0), (65534, 7)]:
            other = subprocess.run(["curl", "-sS", "--unix-socket", self.socket, "http://localhost/status"],
                                   user=user, capture_output=True)
            self.assertEqual(other.returncode, status)

    def test_curl_works(self):
        self.serve()

        def curl(path, *flags):
            return json.loads(subprocess.check_output(
                ["curl", "-sS", "--unix-socket", self.socket, *flags, "http://localhost" + path]))

        long = "x" * 20000
        curl("/set", "-d", json.dumps({"values": {"app_greeting": long}}))
        self.assertEqual(curl("/options/app_greeting", "--compressed", "-r", "0-1")["value"], long)
        self.assertEqual(curl("/undo", "-X", "POST")["entry"]["actor"], "anonymous")
        self.assertIn("line 1", curl("/set", "-F", "a=b")["error"])
        self.assertIn("there is no POST", curl("/no/such_path", "-d", "{}")["error"])

    def test_a_stale_socket_is_replaced_and_one_in_use_is_not(self):
        first = self.serve()
        self.serve("--test_state=", expect="failed.*socket.*another process")
        self.serve("--test_socket=", expect="failed.*state file.*another process")
        self.ctl("set", "app_qps=5")
        first.kill()
        self.assertIn("no process is listening", self.ctl("status", status=1))
        second = self.serve()
        self.assertEqual(self.ctl("get", "app_qps"), "5\n")
        second.tell("stop")
        self.assertFalse(self.socket.exists())

        with socket.socket(socket.AF_UNIX) as foreign:
            foreign.bind(str(self.socket))
            foreign.listen()
            self.assertIn("another process", second.tell("serve"))
        self.socket.unlink()
        self.socket.write_text("data")
        self.assertIn("no socket", second.tell("serve"))
        self.assertEqual(self.socket.read_text(), "data")
        self.serve("--test_socket=" + "x" * 200, expect="failed.*longer than")

    def test_slow_clients_hold_up_nothing_and_are_dropped(self):
        server = self.serve("--test_extra=2000")
        silent = [self.connect() for _ in range(100)]
        dripping, deaf = self.connect(), self.connect()
        deaf.sendall(b"GET /options HTTP/1.1\r\n\r\n")
        self.ctl("set", "app_qps=5")
        self.assertEqual(server.tell("write"), "OK")
        self.assertEqual(silent[0].recv(1), b"")
        dripping.sendall(b"GET /status HTTP/1.1\r\n")
        with self.assertRaises(ConnectionError):
            for _ in range(10 * harness.PATIENCE):
                dripping.sendall(b"A: b\r\n")
                time.sleep(0.1)

    def test_ends_though_clients_wait(self):
        server = self.serve()
        client = self.connect()
        self.ctl("status")
        server.tell("stop")
        self.assertEqual(client.recv(1), b"")
        self.assertEqual(server.tell("sigpipe"), "default")

    def test_refuses_large_and_broken_requests(self):
        self.serve()
        change = b'{"values": {"app_qps": "5"}}'
        large = change + b" " * (2 << 20)
        self.assertIn("413", self.exchange(post("/set", large)))
        self.assertRegex(self.exchange(post("/set", gzip.compress(large), "Content-Encoding: gzip")), "^HTTP/1.1 4")
        for request in [b"\0\xff\r\n\r\n", b"GET /" + b"a" * (2 << 20), b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 300000]:
            self.assertNotIn("200 OK", self.exchange(request))
        for request in [post("/set", change + b" ")[:-1], b"GET / HTTP/1.1\r\n\r\n"]:
            with self.connect() as client:
                client.sendall(request)
        self.assertEqual(self.ctl_json("history"), {"history": []})

    def test_a_long_header_does_not_overflow_a_small_stack(self):
        limits = resource.getrlimit(resource.RLIMIT_STACK)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_STACK, limits)
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, limits[1]))
        self.serve()
        self.assertIn("200 OK", self.exchange(b"GET /status HTTP/1.1\r\nRange: bytes=0-" + b"0" * 8100 + b"\r\n\r\n"))

    def test_works_in_a_process_with_many_files(self):
        if self.serve().tell("open many files") != "1100":
            self.skipTest("The limit on open files is too low.")
        self.ctl("set", "app_qps=6")

    def test_answers_more_clients_than_it_takes_at_once(self):
        self.serve("--test_state=")
        with concurrent.futures.ThreadPoolExecutor(100) as pool:
            replies = pool.map(self.exchange, [post("/set", b'{"values": {"app_qps": "5"}}')] * 100)
        self.assertEqual({reply[:15] for reply in replies}, {"HTTP/1.1 200 OK"})

    def test_a_forked_child_leaves_the_socket_alone(self):
        server = self.serve()
        self.ctl("set", "app_greeting=Hi", "--for", "1h")
        done = threading.Event()

        def keep_busy():
            while not done.is_set():
                self.exchange(post("/set", b'{"values": {"app_qps": "5"}}'))

        busy = threading.Thread(target=keep_busy)
        busy.start()
        statuses = {server.tell("fork and exit") for _ in range(20)}
        done.set()
        busy.join()
        self.assertEqual(statuses, {"0"})
        self.addCleanup(os.kill, int(server.tell("fork and stay")), signal.SIGKILL)
        self.ctl("set", "app_qps=6")
        server.kill()
        self.assertEqual(self.serve().tell("qps"), "6")

    def test_an_idle_server_never_wakes(self):
        if b"__tsan_init" in pathlib.Path(SERVED).read_bytes():
            self.skipTest("The sanitizer has a thread that polls.")
        server = self.serve()
        self.ctl("set", "app_qps=5", "--for", "1h")

        def switches():
            tasks = pathlib.Path(f"/proc/{server.process.pid}/task")
            return [line for task in tasks.iterdir() for line in (task / "status").read_text().splitlines()
                    if "ctxt_switches" in line]

        def is_still():
            before = switches()
            time.sleep(1)
            return before == switches()

        time.sleep(0.2)
        self.await_that(is_still)

    def test_kill_9_loses_no_acknowledged_change(self):
        moments = random.Random(1)
        acknowledged = 100
        for _ in range(25):
            server = self.serve("--app_burst=1000000")
            stored = int(server.tell("qps"))
            self.assertIn(stored, [acknowledged, acknowledged + 1])
            self.assertEqual(list(self.folder.glob("*.tmp.*")), [])
            acknowledged = stored
            killer = threading.Timer(moments.uniform(0, 0.05), server.kill)
            killer.start()
            try:
                while "200 OK" in self.exchange(post("/set", b'{"values": {"app_qps": "%d"}}' % (acknowledged + 1))):
                    acknowledged += 1
            except ConnectionError:
                pass
            killer.join()
        self.assertGreater(acknowledged, 100)

    def test_an_expiry_holds_across_a_restart(self):
        server = self.serve("--app_qps=50")
        self.ctl("set", "app_greeting=Hi", "--for", "1h")
        live = self.ctl_json("status")["live"]
        self.ctl("set", "app_qps=5", "--for", "1s")
        server.kill()
        server = self.serve("--app_qps=50")
        self.await_that(lambda: self.ctl_json("history")["history"][0]["action"] == "expire")
        self.assertEqual(server.tell("qps"), "50")
        self.assertEqual(self.ctl_json("status")["live"], live)


if __name__ == "__main__":
    harness.need("curl")
    unittest.main()
