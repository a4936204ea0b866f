"""Runs served.cc and knobsctl. The tests take: SERVED KNOBSCTL [TEST...]"""

import contextlib
import json
import os
import pathlib
import socket
import subprocess
import sys
import tempfile
import time
import unittest

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent / "etcd"))
import harness

SERVED, KNOBSCTL = sys.argv[1:3]
del sys.argv[1:3]

# Text that would act in a terminal, in HTML or in a metric's label.
HOSTILE = '\x1b[2J\x9b"} 1\nforged 1 \\ <script>window.ran = 1</script>'


class AdminTest(unittest.TestCase):
    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.folder = pathlib.Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.socket = self.folder / "socket"
        self.state = self.folder / "state"

    def serve(self, *flags, expect="ready", env=None):
        server = self.stack.enter_context(harness.Process(
            SERVED, f"--test_socket={self.socket}", f"--test_state={self.state}", *flags,
            env={**os.environ, "APP_TOKEN": "hunter2", **(env or {})}))
        self.assertRegex(server.expect("ready|failed"), expect)
        return server

    def run_ctl(self, *words, env=None):
        return subprocess.run([KNOBSCTL, *map(str, words)], capture_output=True, text=True,
                              env={**os.environ, "KNOBSCTL_SOCKET": str(self.socket), **(env or {})})

    def ctl(self, *words, status=0, env=None):
        """Returns what knobsctl prints, which never has a secret."""
        done = self.run_ctl(*words, env=env)
        printed = done.stdout + done.stderr
        self.assertEqual(done.returncode, status, printed)
        self.assertNotIn("hunter", printed)
        return done.stdout if "--json" in words else printed

    def ctl_json(self, *words, **more):
        return json.loads(self.ctl("--json", *words, **more))

    def connect(self):
        client = self.stack.enter_context(socket.socket(socket.AF_UNIX))
        client.connect(str(self.socket))
        client.settimeout(harness.PATIENCE)
        return client

    def exchange(self, request):
        """Sends bytes, and returns all that comes back."""
        client = self.connect()
        reply = b""
        with contextlib.suppress(ConnectionError):
            client.sendall(request)
        with client, contextlib.suppress(ConnectionError):
            while chunk := client.recv(65536):
                reply += chunk
        return reply.decode()

    def await_that(self, is_so):
        deadline = time.monotonic() + harness.PATIENCE
        while not is_so():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
