"""WatchEtcd against a server that misbehaves as etcd cannot be made to.

Usage: stand_in_test.py FOLLOWER
"""

import contextlib
import http.server
import json
import sys
import threading
import time
import unittest

from harness import encode, follow, free_ports

HANG = object()


@contextlib.contextmanager
def stand_in(answer):
    """`answer(path, body)` returns the HTTP status and a list of pieces, which may end with HANG."""
    ended = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            status, pieces = answer(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            with contextlib.suppress(OSError):
                self.send_response(status)
                self.end_headers()
                for piece in pieces:
                    if piece is HANG:
                        ended.wait()
                    else:
                        self.wfile.write(piece if isinstance(piece, bytes) else json.dumps(piece).encode() + b"\n")

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield [f"127.0.0.1:{server.server_port}"]
        finally:
            ended.set()
            server.shutdown()


def pair(value, revision):
    return {"key": encode("/app/fleet_a"), "value": encode(value), "mod_revision": str(revision)}


def reply(revision, **fields):
    return {"header": {"revision": str(revision)}, **fields}


class StandInTest(unittest.TestCase):
    def fails(self, endpoints, cause, *flags):
        with follow(FOLLOWER, endpoints, *flags) as app:
            line = app.expect("failed " + cause)
            self.assertEqual(app.lines, [line])
            self.assertNotRegex(line, "hunter2|Source Location|\x1b")

    def test_bad_options_are_refused(self):
        closed = f"127.0.0.1:{free_ports(1)[0]}"
        for endpoints, flags, cause in [
                ([], [], "endpoints is empty"), ([closed], ['--prefixes=[""]'], "prefix is empty"),
                (["file:///a"], [], "not host:port"), ([f"http://a:hunter2@{closed}"], [], "has a user"),
                (["http://" + closed], ["--access=ca=a.pem"], "TLS files would not be used"),
                ([closed], ["--access=password=hunter2"], "needs .user"), ([closed], ["--timeout=0"], "timeout")]:
            self.fails(endpoints, "INVALID_ARGUMENT.*" + cause, *flags)

    def test_a_first_connection_that_fails_names_each_endpoint(self):
        with stand_in(lambda *_: (200, [HANG])) as endpoints:
            closed = f"127.0.0.1:{free_ports(1)[0]}"
            self.fails(endpoints + [closed], f"UNAVAILABLE.*{endpoints[0]}: it did not answer.*{closed}: ", "--timeout=1s")

    def test_bad_replies_name_the_cause(self):
        for status, pieces, cause in [
                (404, [b"404 page not found"], "HTTP status 404 with a reply that is not from etcd"),
                (200, [b"<html>"], "not from etcd"),
                (200, [{"header": [], "kvs": 1}], "lacks a field"),
                (200, [reply(1, kvs=[{**pair(1, 1), "value": "!"}])], "lacks a field"),
                (400, [{"code": 3, "message": "\x1b[2J"}], "the server says"),
                (200, [b" " * 2**20] * 17 + [HANG], "larger than the limit of 16 MiB"),
                (200, [reply(1, kvs=[pair("x" * 2**23, 1)])], "more than the limit of 8 MiB")]:
            with stand_in(lambda *_: (status, pieces)) as endpoints:
                self.fails(endpoints, ".*" + cause, "--timeout=60s")

    def test_a_password_that_the_server_repeats_is_in_no_message(self):
        for code in [2, 3, None]:
            with stand_in(lambda _, body: (400, [{"code": code, "message": str(body)}])) as endpoints:
                self.fails(endpoints, "", "--access=user=a,password=hunter2")

    def test_later_pages_are_read_at_the_first_pages_revision(self):
        def answer(path, body):
            if path == "/v3/watch":
                return 200, [HANG]
            if body["revision"] == "0":
                return 200, [reply(5, kvs=[{**pair(0, 2), "key": encode("/app/a")}], more=True)]
            return 200, [reply(9, kvs=[pair(body["revision"], 2)])]

        with stand_in(answer) as endpoints, follow(FOLLOWER, endpoints, "--timeout=1h") as app:
            app.expect("commit 5 0")
            app.expect("ready")  # Ending the watch then waits for no time-out.

    def test_a_silent_watch_on_a_live_member_is_replaced(self):
        watches = []

        def answer(path, body):
            if path == "/v3/kv/range":
                return 200, [reply(2, kvs=[pair(2, 2)], count="1") if body.get("keys_only") else reply(1)]
            watches.append(body)
            events = [{"result": reply(2, events=[{"kv": pair(2, 2)}])}] if len(watches) > 1 else []
            return 200, [{"result": reply(2, created=True)}, *events, HANG]

        with stand_in(answer) as endpoints, follow(FOLLOWER, endpoints, "--timeout=1s") as app:
            app.expect("commit 2 0")
            self.assertEqual(len(watches), 2)

    def test_reads_again_if_no_watch_delivers(self):
        watches = []

        def answer(path, body):
            if path == "/v3/watch":
                watches.append(body)
                return 200, [{"result": reply(2, created=True)}, HANG]
            is_old = not watches or body.get("revision") == "1"
            return 200, [reply(1) if is_old else reply(2, kvs=[pair(2, 2)], count="1")]

        with stand_in(answer) as endpoints, follow(FOLLOWER, endpoints, "--timeout=500ms") as app:
            app.expect("commit 2 0")

    def test_a_transaction_may_pass_the_limit_midway(self):
        def big(name, revision):
            return {**pair("x" * 5 * 2**20, revision), "key": encode("/app/" + name)}

        events = [{"kv": big("new", 2)}, {"type": "DELETE", "kv": {"key": encode("/app/old"), "mod_revision": "2"}},
                  {"kv": pair(2, 2)}]
        replies = {"/v3/kv/range": [reply(1, kvs=[big("old", 1)])],
                   "/v3/watch": [{"result": reply(1, created=True)}, {"result": reply(2, events=events)}, HANG]}
        with stand_in(lambda path, _: (200, replies[path])) as endpoints:
            with follow(FOLLOWER, endpoints, "--timeout=60s") as app:
                app.expect("commit 2 0")

    def test_an_outage_is_reported_once_and_the_tries_slow_down(self):
        tries = []

        def answer(path, _):
            tries.append(time.monotonic())
            if len(tries) == 1 or len(tries) > 7:
                return 200, [{"result": reply(1, created=True)}, HANG] if path == "/v3/watch" else [reply(1)]
            return 503, [{"code": 14, "message": "no leader"}]

        with stand_in(answer) as endpoints, follow(FOLLOWER, endpoints) as app:
            app.expect("update UNAVAILABLE.*no leader")
            app.expect("update ok")
            self.assertEqual(len(app.lines), 4, app.lines)
            # The six random waits have a mean of 3 s, and are this short once in twenty million runs.
            self.assertGreater(tries[7] - tries[1], 0.1)


if __name__ == "__main__":
    FOLLOWER = sys.argv.pop(1)
    unittest.main()
