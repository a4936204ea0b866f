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

from harness import PATIENCE, encode, follow, free_ports

HANG = object()


@contextlib.contextmanager
def stand_in(answer, port=0):
    """`answer(path, body)` returns the HTTP status and a list of pieces, which may end with HANG.

    The body has the request's token as one more field.
    """
    ended = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, pieces = answer(self.path, {**body, "token": self.headers["Authorization"]})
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

    with http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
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


def healthy(path, _=None):
    if path == "/v3/watch":
        return 200, [{"result": reply(1, created=True)}, HANG]
    return 200, [reply(1, kvs=[pair(1, 1)], count="1")]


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
            self.fails(endpoints + [closed], f"UNAVAILABLE.*{endpoints[0]}: it did not answer.*{closed}: ", "--timeout=3s")

    def test_start_up_uses_its_whole_time_out(self):
        """Each server is well only after two thirds of the time. That is all that the fixed wait is for."""
        well = threading.Event()

        def slow(path, _):
            well.wait()
            return healthy(path)

        def until_well(status, *pieces):
            return lambda path, _: healthy(path) if well.is_set() else (status, pieces)

        with contextlib.ExitStack() as stack:
            port, closed = free_ports(2)
            hung, *servers = [stack.enter_context(stand_in(answer)) for answer in [
                lambda *_: (200, [HANG]), slow, until_well(429), until_well(503, {"code": 14, "message": "no leader"}),
                until_well(403, {"code": 8, "message": "etcdserver: too many requests"})]]
            servers.append([f"127.0.0.1:{port}"])
            apps = [stack.enter_context(follow(FOLLOWER, others + server, "--timeout=12s"))
                    for server in servers for others in [[], [], hung, [f"127.0.0.1:{closed}"]]]
            time.sleep(8)
            well.set()
            stack.enter_context(stand_in(healthy, port))
            for app in apps:
                app.expect("ready")

    def test_ending_a_watch_that_has_read_nothing_waits_for_no_time_out(self):
        tries = []
        is_asked_again = threading.Event()

        def answer(*_):
            tries.append(1)
            if len(tries) == 1:
                return 404, []
            is_asked_again.set()
            return 200, [HANG]

        with stand_in(answer) as endpoints, follow(FOLLOWER, endpoints, "--norequired", "--timeout=1h") as app:
            app.expect("ready")
            self.assertTrue(is_asked_again.wait(PATIENCE))

    def test_gets_a_new_token_when_the_last_has_expired_or_hangs(self):
        for failure, is_cut in [((401, [{"code": 16, "message": "etcdserver: invalid auth token"}]), False),
                                ((200, [HANG]), True)]:
            tokens, watches, checks = [], [], []
            is_checked = threading.Event()

            def answer(path, body):
                if path == "/v3/auth/authenticate":
                    tokens.append(f"token{len(tokens)}")
                    return 200, [{"token": tokens[-1]}]
                if path == "/v3/watch":
                    watches.append(body)
                if body.get("keys_only"):
                    checks.append(body["token"])
                if body["token"] in checks[:1]:
                    return failure
                if body.get("keys_only"):
                    is_checked.set()
                    return 200, [reply(1, count="1")]
                return healthy(path)

            with stand_in(answer) as endpoints:
                with follow(FOLLOWER, endpoints, "--access=user=a,password=b", "--timeout=1s", "--norequired"):
                    self.assertTrue(is_checked.wait(PATIENCE))
                    self.assertEqual(len(watches) > 1, is_cut)

    def test_bad_replies_name_the_cause(self):
        for status, pieces, cause in [
                (404, [b"404 page not found"], "HTTP status 404 with a reply that is not from etcd"),
                (403, [], "HTTP status 403"),
                (404, [], "HTTP status 404"),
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

    def test_reads_again_if_no_watch_delivers(self):
        watches = []

        def answer(path, body):
            if path == "/v3/watch":
                watches.append(body)
                return 200, [{"result": reply(2, created=True)}, HANG]
            return 200, [reply(1) if not watches else reply(2, kvs=[pair(2, 2)], count="1")]

        with stand_in(answer) as endpoints, follow(FOLLOWER, endpoints, "--timeout=500ms", "--norequired") as app:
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
