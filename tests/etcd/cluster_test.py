"""WatchEtcd against real etcd. Usage: cluster_test.py FOLLOWER [SUITE]"""

import contextlib
import os
import re
import signal
import ssl
import subprocess
import sys
import tempfile
import time
import unittest

from harness import Cluster, encode, follow, free_ports, need


def both(value):
    return {"fleet_a": value, "fleet_b": value}


class WatchTest(unittest.TestCase):
    def test_reads_in_pages_and_then_follows_each_transaction(self):
        with Cluster(1) as etcd:
            for start in range(0, 1200, 100):
                etcd.write({f"another_{i}": "" for i in range(start, start + 100)})
            etcd.write(both(1))
            etcd.write({"fleet_a": 99}, prefix="/app0")
            unused_proxy = {**os.environ, "http_proxy": f"http://127.0.0.1:{free_ports(1)[0]}"}
            with follow(FOLLOWER, [etcd.urls[0][len("http://"):]], "--fleet_a=50", env=unused_proxy) as app:
                app.expect("ready")
                self.assertEqual(app.lines[:2], ["commit 1 1", "update ok changed=2 ignored=1200"])
                # These reach the process together, and are still one commit each.
                app.process.send_signal(signal.SIGSTOP)
                revisions = [etcd.write(both(i)) for i in range(2, 6)]
                app.process.send_signal(signal.SIGCONT)
                app.expect("commit 5 5")
                self.assertRegex(app.tell("fork"), f"5 from provider etcd /app/ by etcd revision {revisions[-1]} ")
                etcd.write(both(None))
                app.expect("commit 50 0")
                self.assertEqual(app.commits(), [(i, i) for i in range(1, 6)] + [(50, 0)])

                etcd.write({"fleet_a": 6, "fleet_port": 81})
                app.expect("update ok changed=1 .* restart=fleet_port")
                app.tell("stop")
                etcd.write(both(7))
                self.assertRegex(app.tell(""), "fleet_a = 6 ")

    def test_a_cancelled_thread_can_end_a_watch_and_start_another(self):
        with Cluster(1) as etcd, follow(FOLLOWER, etcd.urls) as app:
            app.expect("ready")
            etcd.write(both(1))
            app.expect("commit 1 1")
            app.tell("restart while cancelled")
            etcd.write(both(2), prefix="/next/")
            app.expect("commit 2 2")

    def test_a_bad_value_refuses_the_state_until_it_is_mended(self):
        with Cluster(1) as etcd, follow(FOLLOWER, etcd.urls) as app:
            app.expect("ready")
            bad = etcd.write({"fleet_a": 1, "fleet_b": "x", "fleet_pin": "hunter2"})
            later = etcd.write({"fleet_a": 2})
            line = app.expect(f"update INVALID_ARGUMENT: etcd revision {later} is refused: fleet_b: bad value")
            self.assertIn(f"the key /app/fleet_b was put in revision {bad}", line)
            self.assertNotRegex(line, "hunter2|/app/fleet_a")
            with follow(FOLLOWER, etcd.urls) as newcomer:
                newcomer.expect("failed INVALID_ARGUMENT.*/app/fleet_b")
            etcd.stop(0)
            app.expect("update UNAVAILABLE")
            etcd.start(0)
            app.expect("update INVALID_ARGUMENT")
            etcd.write({"fleet_b": 2, "fleet_pin": None, "zebra": 1})
            app.expect("update ok")
            self.assertEqual(app.commits(), [(2, 2)])
            with follow(FOLLOWER, etcd.urls, "--strict") as strict:
                strict.expect("failed NOT_FOUND.*/app/zebra")

    def test_a_hosts_own_prefix_outranks_the_fleets(self):
        with Cluster(1) as etcd, follow(FOLLOWER, etcd.urls, "--prefixes=/app/,/host/") as app:
            app.expect("ready")
            for prefix, values, commit in [("/host/", {"fleet_a": 9}, "9 0"), ("/app/", both(1), "9 1"),
                                           ("/host/", {"fleet_a": None}, "1 1")]:
                etcd.write(values, prefix)
                app.expect("commit " + commit)

    def test_leaves_a_member_that_is_frozen_or_has_no_leader(self):
        with Cluster() as etcd, follow(FOLLOWER, etcd.urls[:1], "--timeout=1s") as app:
            app.expect("ready")
            etcd.members[0].send_signal(signal.SIGSTOP)
            app.expect("update UNAVAILABLE.*did not answer in time")
            with follow(FOLLOWER, etcd.urls) as newcomer:
                newcomer.expect("ready")
            etcd.members[0].send_signal(signal.SIGCONT)
            app.expect("update ok")
            etcd.stop(1, 2)
            app.expect("update UNAVAILABLE.*no leader")
            etcd.start(1)
            etcd.write(both(1))
            app.expect("commit 1 1")

    def test_sees_a_deletion_at_the_revision_of_a_compaction(self):
        with Cluster(1) as etcd:
            with follow(FOLLOWER, etcd.urls) as app:
                app.expect("ready")
                etcd.write(both(1))
                app.expect("commit 1 1")
                app.process.send_signal(signal.SIGSTOP)
                etcd.stop(0)
                etcd.start(0)
                etcd.call("kv/compaction", revision=etcd.write(both(None)), physical=True)
                app.process.send_signal(signal.SIGCONT)
                app.expect("commit 0 0")

    def test_never_goes_back_to_an_older_revision(self):
        with Cluster(1) as etcd:
            for i in range(1, 4):
                etcd.write(both(i))
            with follow(FOLLOWER, etcd.urls) as app:
                app.expect("ready")
                etcd.write(both(4))
                app.expect("commit 4 4")  # So the watch has begun.
                etcd.stop(0)
                etcd.erase()
                etcd.start(0)
                etcd.write({"fleet_a": 7})
                app.expect("update FAILED_PRECONDITION.*this process has seen 5")
                for _ in range(4):
                    etcd.write({"other": ""})
                app.expect("commit 7 0")
                self.assertEqual(app.commits(), [(3, 3), (4, 4), (7, 0)])

    def test_notices_another_history_under_the_same_revisions(self):
        with Cluster(1) as etcd:
            with follow(FOLLOWER, etcd.urls) as app:
                app.expect("ready")
                etcd.write(both(666))
                app.expect("commit 666 666")
                app.process.send_signal(signal.SIGSTOP)
                etcd.stop(0)
                etcd.erase()
                etcd.start(0)
                etcd.write(both(1))
                app.process.send_signal(signal.SIGCONT)
                app.expect("commit 1 1")

    def test_tries_again_what_a_rule_refused(self):
        with Cluster(1) as etcd, follow(FOLLOWER, etcd.urls, "--prefixes=/app/,/host/", "--timeout=1s") as app:
            app.expect("ready")
            etcd.write({"fleet_a": 5000}, "/host/")
            app.expect("update OUT_OF_RANGE.*rule.*/host/fleet_a")
            etcd.write({"fleet_b": 5000})
            app.expect("commit 5000 5000")


class FleetTest(unittest.TestCase):
    def test_fifty_processes_agree_whatever_happens(self):
        with Cluster() as etcd, contextlib.ExitStack() as stack:
            values = iter(range(1, 10**6))

            def write(count):
                return [etcd.write(both(next(values))) for _ in range(count)][-1]

            def all_agree():
                value = next(values)
                etcd.write(both(value))
                for app in apps:
                    app.expect(f"commit {value} {value}$")
                return value

            apps = []
            for _ in range(50):
                apps.append(stack.enter_context(follow(FOLLOWER, etcd.urls)))
                write(1)
                apps[-1].expect("ready")

            leader = etcd.leader()
            write(5)
            etcd.stop(leader)
            write(5)
            last = all_agree()
            # With no compaction yet, no process may have missed a transaction.
            for app in apps:
                self.assertEqual(sorted(set(app.commits())), [(i, i) for i in range(app.commits()[0][0], last + 1)])
            etcd.start(leader)

            etcd.stop(0, 1, 2)
            for app in apps:
                app.expect("update UNAVAILABLE")
                self.assertIn(f"fleet_a = {last} ", app.tell(""))

            # Half of them sleep through a compaction of what they have missed.
            for app in apps[:25]:
                app.process.send_signal(signal.SIGSTOP)
            etcd.start(0, 1, 2)
            etcd.call("kv/compaction", revision=write(10), physical=True)
            for app in apps[:25]:
                app.process.send_signal(signal.SIGCONT)
            write(5)
            all_agree()

            for app in apps:
                commits = app.commits()
                self.assertEqual(commits, [(a, a) for a, _ in commits])
                self.assertEqual(commits, sorted(set(commits)))
            self.assertNotIn((last + 1, last + 1), apps[0].commits())


class SecurityTest(unittest.TestCase):
    def test_tls_verifies_the_server_and_presents_a_certificate(self):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for name, signer in [("ca", None), ("other", None), ("server", "ca"), ("client", "ca")]:
                subprocess.run(
                    ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                     "-days", "2", "-subj", f"/O={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"] +
                    (["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1"] if signer else []),
                    check=True, capture_output=True)
            tls = ssl.create_default_context(cafile="ca.pem")
            tls.load_cert_chain("client.pem", "client.key")
            flags = ["--cert-file=server.pem", "--key-file=server.key", "--trusted-ca-file=ca.pem", "--client-cert-auth"]
            with Cluster(1, flags, tls) as etcd:
                url = etcd.urls[0]
                client = "cert=client.pem,key=client.key"
                with follow(FOLLOWER, [url[len("https://"):]], "--access=ca=ca.pem," + client) as app:
                    app.expect("ready")
                    etcd.write(both(1))
                    app.expect("commit 1 1")
                for endpoint, access, cause in [
                        (url, client, "FAILED_PRECONDITION.*certificate"),
                        (url, "ca=other.pem," + client, "FAILED_PRECONDITION.*certificate"),
                        (url.replace("127.0.0.1", "localhost"), "ca=ca.pem," + client, "FAILED_PRECONDITION.*localhost"),
                        (url, "ca=missing.pem", "FAILED_PRECONDITION.*missing.pem"),
                        (url, "ca=ca.pem", "UNAVAILABLE")]:
                    with follow(FOLLOWER, [endpoint], "--access=" + access, "--timeout=2s") as app:
                        app.expect("failed " + cause)

    def test_gets_a_new_token_when_the_last_has_expired(self):
        with Cluster(1, ["--auth-token-ttl=1", "--bcrypt-cost=4"]) as etcd:
            access = "--access=user=app,password=hunter2"
            with follow(FOLLOWER, etcd.urls, access) as app:
                app.expect("ready")  # Authentication is still off.
            for name in ["root", "app"]:
                etcd.call("auth/user/add", name=name, password="hunter2")
                etcd.call("auth/role/add", name=name)
                etcd.call("auth/user/grant", user=name, role=name)
            etcd.call("auth/role/grant", name="app", perm={"key": encode("/app/"), "range_end": encode("/app0")})
            etcd.call("auth/enable")

            def write_as_root(value):
                etcd.headers = {}
                etcd.headers = {"Authorization": etcd.call("auth/authenticate", name="root", password="hunter2")["token"]}
                etcd.write(both(value))

            for flags, cause in [([], "user name is empty"), ([access + "2"], "UNAUTHENTICATED.*name or password"),
                                 ([access, "--prefixes=/other/"], "PERMISSION_DENIED")]:
                with follow(FOLLOWER, etcd.urls, *flags) as app:
                    self.assertNotIn("hunter2", app.expect("failed .*" + cause))
            with follow(FOLLOWER, etcd.urls, access, "--timeout=1500ms") as app:
                app.expect("ready")
                time.sleep(4)  # The token expires before the watch is checked.
                write_as_root(1)
                app.expect("commit 1 1")
                self.assertEqual([line for line in app.lines if re.match("update (?!ok)", line)], [])
                etcd.stop(0)
                etcd.start(0)
                write_as_root(2)
                app.expect("commit 2 2")


if __name__ == "__main__":
    need("etcd", "openssl")
    FOLLOWER = os.path.abspath(sys.argv.pop(1))
    unittest.main()
