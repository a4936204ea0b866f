"""Runs examples/fleet_server.cc against real etcd. Usage: fleet_server_test.py FLEET_SERVER"""

import json
import os
import pathlib
import sys
import tempfile
import unittest
import urllib.error
import urllib.parse
import urllib.request

from harness import Cluster, Process, need, open_url


class FleetServerTest(unittest.TestCase):
    def request(self, path, form=None, **headers):
        data = urllib.parse.urlencode(form).encode() if form else None
        try:
            with open_url(urllib.request.Request(self.url + path, data, headers)) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def post(self, token="hunter2", **form):
        return self.request("/options", form, Authorization="Bearer " + token)[0]

    def test_serves_follows_audits_and_takes_changes(self):
        with Cluster(1) as etcd, tempfile.TemporaryDirectory() as folder:
            log = pathlib.Path(folder, "audit.jsonl")
            with Process(SERVER, "--srv_port=0", "--srv_qps=50", f"--srv_etcd={etcd.urls[0]}", f"--srv_audit_log={log}",
                         env={**os.environ, "SRV_ADMIN_TOKEN": "hunter2"}) as server:
                self.url = server.expect("serving on ").split()[-1]
                etcd.write({"srv_qps": 60}, "/srv/")
                server.expect("the limit is 60 ")
                for token in ["", "hunter", "hunter22"]:
                    self.assertEqual(self.post(token, actor="a", name="srv_qps", value=1), 401)
                self.assertEqual(self.post(actor="a", name="srv_greeting", value="x"), 403)
                self.assertEqual(self.post(actor="a", name="srv_qps", value=0), 400)
                self.assertEqual(self.post(name="srv_qps", value=1), 400)
                self.assertEqual(self.post(actor="alice\n<b>", name="srv_qps", value=999), 200)
                self.assertEqual(self.post(actor="a", name="srv_log_level", value="debug"), 200)

                status, page = self.request("/")
                self.assertEqual(status, 200)
                self.assertRegex(page, r"(?s)999.*provider admin/srv_qps by alice.*60.*provider etcd /srv/.*50.*--srv_qps")
                self.assertNotIn("hunter2", page)
                self.assertEqual(self.request("/", Host="elsewhere.example")[0], 421)

                self.assertEqual(self.post(actor="bob", name="srv_qps"), 200)
                etcd.write({"srv_qps": None}, "/srv/")
                server.expect("the limit is 50 ")
                server.process.terminate()
            records = [json.loads(line) for line in log.read_text().splitlines()]
            self.assertEqual([(record["before"], record["after"], record["actor"]) for record in records],
                             [("50", "60", "etcd revision 2"), ("60", "999", "alice\n<b>"), ("info", "debug", "a"),
                              ("999", "60", "bob"), ("60", "50", "etcd revision 3")])


if __name__ == "__main__":
    need("etcd")
    SERVER = sys.argv.pop(1)
    unittest.main()
