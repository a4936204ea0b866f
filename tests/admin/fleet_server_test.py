"""Runs examples/fleet_server.cc as its comment says. Usage: fleet_server_test.py FLEET_SERVER KNOBSCTL"""

import unittest
import urllib.error
import urllib.request

from admin_harness import SERVED, AdminTest, harness


class FleetServerTest(AdminTest):
    def test_follows_etcd_and_takes_changes(self):
        etcd = self.stack.enter_context(harness.Cluster(1))
        [port] = harness.free_ports(1)
        server = self.stack.enter_context(harness.Process(
            SERVED, f"--srv_port={port}", "--srv_qps=50", f"--srv_etcd={etcd.urls[0]}", f"--srv_socket={self.socket}"))
        self.stack.callback(server.kill)
        url = server.expect("serving on ").split()[-1]

        def get(path, **headers):
            with harness.open_url(urllib.request.Request(url + path, None, headers)) as reply:
                return reply.read().decode()

        fleet = ["--etcd", etcd.urls[0], "--prefix", "/srv/"]
        self.await_that(lambda: self.run_ctl(*fleet, "status").returncode == 0)
        self.assertIn("1 of 1", self.ctl(*fleet, "set", "srv_qps=60", "--wait"))
        server.expect("the limit is 60 ")
        self.ctl("set", "srv_qps=999", "srv_greeting=Hi", "--for", "10m")
        self.assertEqual(get("/"), "Hi\n")
        self.assertRegex(get("/knobs/"), r"(?s)<h3>srv_qps.*999.*knobs admin.*60.*etcd /srv/.*50.*--srv_qps")
        self.assertIn("knobs_live_values 3\n", get("/knobs/metrics"))
        with self.assertRaisesRegex(urllib.error.HTTPError, "421"):
            get("/knobs/", Host="elsewhere.example")
        self.ctl("undo")
        server.expect("the limit is 60 ")


if __name__ == "__main__":
    harness.need("etcd")
    unittest.main()
