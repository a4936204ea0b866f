"""WatchEtcd against real etcd. Usage: cluster_test.py [--3.5] FOLLOWER [SUITE]"""

import contextlib
import os
import random
import re
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
import unittest

from harness import Cluster, encode, follow, free_ports, need, need_etcd_3_5, until


def both(value):
    return {"fleet_a": value, "fleet_b": value}


@contextlib.contextmanager
def cut_off(app, etcd):
    """The process loses its connection, and sees nothing of the block until it has ended."""
    with app.frozen():
        etcd.stop(0)
        etcd.start(0)
        yield


@contextlib.contextmanager
def watching(etcd, *flags):
    """Gives a process whose watch has begun, and has delivered fleet_a = fleet_b = 1."""
    with follow(FOLLOWER, etcd.urls, *flags) as app:
        app.expect("ready")
        etcd.write(both(1))
        app.expect("commit 1 1")
        app.expect("update ok")
        yield app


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
                etcd.write(both(2))
                app.expect("commit 2 2")
                # These reach the process together, and are still one commit each.
                with app.frozen():
                    revisions = [etcd.write(both(i)) for i in range(3, 6)]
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

    def test_a_bad_key_is_reported_until_it_is_fixed_and_blocks_no_other(self):
        with Cluster(1) as etcd, watching(etcd) as app:
            bad = etcd.write({"fleet_a": 2, "fleet_b": "x", "fleet_pin": "hunter2"})
            app.expect(f"update INVALID_ARGUMENT: etcd revision {bad} is refused: .*fleet_b: bad value")
            etcd.write({"fleet_c": 3})
            app.expect("update ok changed=1")
            self.assertRegex(app.tell("state"), "^1 1 3 INVALID_ARGUMENT.*fleet_b")
            with follow(FOLLOWER, etcd.urls) as newcomer:
                newcomer.expect("failed INVALID_ARGUMENT.*fleet_b")
            etcd.stop(0)
            app.expect("update UNAVAILABLE")
            etcd.start(0)
            app.expect("update ok changed=0")
            self.assertRegex(app.tell("state"), "^1 1 3 INVALID_ARGUMENT.*fleet_b")
            etcd.write({"fleet_b": 2, "fleet_pin": None, "zebra": 1})
            app.expect("update ok changed=2")
            self.assertEqual(app.tell("state"), "2 2 3 ignored=zebra")
            self.assertEqual(app.commits(), [(1, 1), (1, 1), (2, 2)])
            self.assertNotIn("hunter2", str(app.lines))
            with follow(FOLLOWER, etcd.urls, "--strict") as strict:
                strict.expect("failed NOT_FOUND.*zebra")

    def test_an_outage_shows_in_the_sources_until_it_ends(self):
        with Cluster(1) as etcd, watching(etcd) as app:
            etcd.stop(0)
            app.expect("update UNAVAILABLE")
            self.assertRegex(app.tell("state"), f"^1 1 0 UNAVAILABLE: cannot follow /app/ .*{etcd.urls[0]}")
            etcd.start(0)
            app.expect("update ok")
            self.assertEqual(app.tell("state"), "1 1 0")

    def test_what_was_missed_is_one_commit_of_the_current_values(self):
        with Cluster(1) as etcd, watching(etcd) as app:
            with cut_off(app, etcd):
                for values in [{"fleet_a": 500}, {"fleet_b": 2}, {"fleet_a": 1}, {"fleet_c": 3}]:
                    etcd.write(values)
            app.reach("1 2 3")
            etcd.write(both(4))
            app.expect("commit 4 4")
            self.assertEqual(app.commits(), [(1, 1), (1, 2), (4, 4)])

    def test_a_bad_key_that_was_missed_blocks_no_other(self):
        with Cluster(1) as etcd, watching(etcd) as app:
            with cut_off(app, etcd):
                for values in [{"fleet_a": None}, {"fleet_c": 3}, {"fleet_b": "x"}]:
                    etcd.write(values)
            app.reach("0 1 3 INVALID_ARGUMENT.*fleet_b.*")

    def test_an_option_that_is_defined_later_has_its_value_at_once(self):
        with Cluster(1) as etcd:
            etcd.write({"fleet_late": 7})
            with watching(etcd) as app:
                self.assertEqual(app.tell("define"), "7")

    def test_a_callback_that_throws_hides_no_update(self):
        with Cluster(1) as etcd, watching(etcd) as app:
            etcd.write({"fleet_c": -1})
            app.expect(".*threw an exception")
            app.expect("update ok changed=1")

    def test_starts_without_etcd_if_it_is_not_required(self):
        with Cluster(1) as etcd:
            etcd.write({"fleet_a": 9}, "/host/")
            etcd.stop(0)
            with follow(FOLLOWER, etcd.urls, "--norequired", "--prefixes=/app/,/host/", "--timeout=1s") as app:
                app.expect("update UNAVAILABLE")
                app.expect("ready")
                self.assertRegex(app.tell("state"), "^0 0 0 UNAVAILABLE.*/app/.*UNAVAILABLE.*/host/")
                etcd.start(0)
                app.reach("9 0 0")
                # The prefix was empty when it was first read, and has still kept its place.
                etcd.write(both(1))
                app.reach("9 1 0")

    def test_starts_with_a_bad_key_if_etcd_is_not_required(self):
        with Cluster(1) as etcd:
            etcd.write({"fleet_a": "x"})
            with follow(FOLLOWER, etcd.urls, "--norequired", "--strict") as app:
                app.expect("update INVALID_ARGUMENT")
                app.expect("ready")
                etcd.write({"fleet_b": 2})
                app.reach("0 2 0 INVALID_ARGUMENT.*fleet_a.*")
                etcd.write({"fleet_a": 1})
                app.reach("1 2 0")

    def test_a_new_watch_drops_what_an_earlier_one_gave(self):
        for values, state in [({}, "0 0 0"), ({"fleet_b": 2}, "0 2 0"),
                              ({"fleet_b": 2, "fleet_c": "x"}, "0 2 0 INVALID_ARGUMENT[^|]*fleet_c[^|]*")]:
            with self.subTest(values), Cluster(1) as etcd, watching(etcd, "--norequired", "--timeout=1s") as app:
                etcd.write({"fleet_pin": "x"})
                app.expect("update INVALID_ARGUMENT")
                app.tell("stop")
                etcd.write({**both(None), "fleet_pin": None})
                for name, text in values.items():
                    etcd.write({name: text})
                etcd.stop(0)
                app.tell("watch")
                self.assertRegex(app.tell("state"), "^1 1 0 .*cannot follow")
                etcd.start(0)
                app.reach(state)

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
            until(lambda: etcd.ask(1, "kv/range", key=encode("a")))  # The others have a leader.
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
        with Cluster(1) as etcd, watching(etcd) as app:
            with cut_off(app, etcd):
                etcd.call("kv/compaction", revision=etcd.write(both(None)), physical=True)
            app.reach("0 0 0")

    def test_tries_again_what_a_rule_refused(self):
        with Cluster(1) as etcd, follow(FOLLOWER, etcd.urls, "--prefixes=/app/,/host/") as app:
            app.expect("ready")
            etcd.write({"fleet_a": 5000}, "/host/")
            app.expect("update OUT_OF_RANGE.*rule.*apart")
            etcd.write({"fleet_b": 5000})
            app.expect("commit 5000 5000")


class RestoreTest(unittest.TestCase):
    def test_follows_a_cluster_that_is_restored_to_an_older_revision(self):
        for new_id in [False, True]:
            with self.subTest(new_id=new_id), Cluster(1) as etcd, watching(etcd) as app:
                snapshot = etcd.snapshot()
                for i in range(2, 10):
                    etcd.write({**both(i), "fleet_c": i})
                app.reach("9 9 9")
                etcd.restore(snapshot, new_id)
                app.reach("1 1 0")
                etcd.write({"fleet_a": 2})
                app.reach("2 1 0")

    def test_follows_three_members_that_are_restored_twice_with_a_new_id(self):
        with Cluster() as etcd, watching(etcd) as app:
            snapshot = etcd.snapshot()
            for value in [2, 3]:
                etcd.write(both(value))
                app.reach(f"{value} {value} 0")
                etcd.restore(snapshot, new_id=True)
                app.reach("1 1 0")

    def test_notices_another_history_under_the_same_revisions(self):
        with Cluster(1) as etcd, watching(etcd) as app:
            with app.frozen():
                etcd.restore()
                etcd.write(both(2))
            app.reach("2 2 0")

    def test_keeps_its_values_if_another_history_has_no_keys(self):
        for new_id, writes in [(False, 0), (False, 3), (True, 3)]:
            with self.subTest(new_id=new_id, writes=writes), Cluster(1) as etcd, watching(etcd) as app:
                with app.frozen():
                    etcd.restore(new_id=new_id)
                    for _ in range(writes):
                        etcd.write({"a": 1}, "/other/")
                kept = "FAILED_PRECONDITION.*restored or replaced.*"
                app.reach("1 1 0 " + kept)
                with app.frozen():
                    revisions = [etcd.write({"a": 1}, "/other/") for _ in range(3)]
                    etcd.call("kv/compaction", revision=revisions[-1], physical=True)
                    etcd.stop(0)
                app.reach("1 1 0 UNAVAILABLE.*")
                etcd.start(0)
                app.reach("1 1 0 " + kept)
                etcd.write({"fleet_a": 7})
                app.reach("7 0 0")

    def test_sees_that_every_key_was_deleted_during_a_cut(self):
        with Cluster(1) as etcd, watching(etcd) as app:
            with cut_off(app, etcd):
                etcd.write(both(None))
            app.reach("0 0 0")

    def test_endpoints_of_two_clusters_are_refused(self):
        with Cluster(1) as one, Cluster(1) as other:
            other.write(both(666))
            urls = one.urls + other.urls
            with follow(FOLLOWER, urls, "--timeout=60s") as app:
                app.expect(f"failed FAILED_PRECONDITION: {urls[0]} and {urls[1]} are of different etcd clusters")
            with follow(FOLLOWER, urls, "--timeout=60s", "--norequired") as app:
                app.expect("ready")
                self.assertRegex(app.tell("state"), "^0 0 0 FAILED_PRECONDITION.*different etcd clusters")
                other.stop(0)
                one.write(both(1))
                app.reach("1 1 0")

            with follow(FOLLOWER, urls) as app:
                app.expect("ready")
                other.start(0)
                other.write(both(667))
                one.stop(0)
                app.reach(f"1 1 0 FAILED_PRECONDITION.*{urls[1]}: it is of another etcd cluster")
                one.start(0)
                one.write(both(2))
                app.reach("2 2 0")
                self.assertEqual(app.commits(), [(1, 1), (2, 2)])
                self.assertEqual(len([line for line in app.lines if re.match("knobs.*another etcd", line)]), 1)


class FaultTest(unittest.TestCase):
    """Set SEED and ROUNDS to try other histories."""

    def test_a_follower_has_what_a_new_process_reads_or_else_an_error(self):
        seed = int(os.environ.get("SEED", 1))
        chance = random.Random(seed)

        def write(count):
            # 5000 may break the rule that relates the first two.
            texts = [None, None, "x", 5000, *chance.sample(range(1000), 6)]
            names = chance.sample(["fleet_a", "fleet_b", "fleet_pin", "unknown"], count)
            return etcd.write({name: chance.choice(texts) for name in names})

        def outage():
            with cut_off(app, etcd):
                for _ in range(chance.randrange(4)):
                    chance.choice(changes)()

        def compact():
            etcd.call("kv/compaction", revision=etcd.write({"a": 1}, "/other/"), physical=True)

        changes = [lambda: write(1), lambda: write(1), lambda: write(2), lambda: write(3), compact]
        snapshots = [None]
        faults = [outage, outage, lambda: snapshots.append(etcd.snapshot()),
                  lambda: etcd.restore(chance.choice(snapshots), new_id=chance.random() < 0.5)]
        valid = 0
        rounds = int(os.environ.get("ROUNDS", 40))
        with Cluster(1) as etcd, watching(etcd) as app:
            for mark in range(1, rounds + 1):
                for _ in range(chance.randint(1, 4)):
                    chance.choice(changes * 2 + faults)()
                    etcd.call("kv/range", key=encode("a"))
                # No fault may block this key, and it is the last to arrive.
                etcd.write({"fleet_c": mark})
                with self.subTest(seed=seed, mark=mark), follow(FOLLOWER, etcd.urls, "--timeout=60s") as fresh:
                    if fresh.expect("ready|failed (INVALID_ARGUMENT|OUT_OF_RANGE)").startswith("ready"):
                        valid += 1
                        app.reach(fresh.tell("state"))
                    else:
                        app.reach(rf"\d+ \d+ {mark} (INVALID_ARGUMENT|OUT_OF_RANGE).*")
        self.assertNotIn(valid, [0, rounds])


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
            etcd.start(leader)

            etcd.stop(0, 1, 2)
            for app in apps:
                app.reach(f"{last} {last} 0 UNAVAILABLE.*")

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


def certify(name, signer=None, *extensions):
    """Writes NAME.pem and NAME.key."""
    signing = ["-CA", f"{signer}.pem", "-CAkey", f"{signer}.key", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-days", "2", "-subj", f"/O={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem",
                    *(signing if signer else []), *extensions], check=True, capture_output=True)


class SecurityTest(unittest.TestCase):
    TLS = ["--cert-file=server.pem", "--key-file=server.key"]
    MUTUAL_TLS = [*TLS, "--trusted-ca-file=ca.pem", "--client-cert-auth"]
    PASSWORD = "--access=user=app,password=hunter2"

    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        for name, signer in [("ca", None), ("other", None), ("server", "ca"), ("client", "ca")]:
            certify(name, signer)
        self.tls = ssl.create_default_context(cafile="ca.pem")
        self.tls.load_verify_locations("other.pem")
        self.tls.load_cert_chain("client.pem", "client.key")

    def require_passwords(self, etcd):
        for name in ["root", "app"]:
            etcd.call("auth/user/add", name=name, password="hunter2")
            etcd.call("auth/role/add", name=name)
            etcd.call("auth/user/grant", user=name, role=name)
        etcd.call("auth/role/grant", name="app", perm={"key": encode("/app/"), "range_end": encode("/app0")})
        etcd.call("auth/enable")

    def log_in(self, etcd):
        etcd.headers = {}
        etcd.headers = {"Authorization": etcd.call("auth/authenticate", name="root", password="hunter2")["token"]}

    def test_a_replaced_authority_counts_from_the_next_connection(self):
        shutil.copy("ca.pem", "trusted.pem")
        with Cluster(1, self.TLS, self.tls) as etcd, watching(etcd, "--access=ca=trusted.pem") as app:
            # The authority that was removed no longer counts.
            shutil.copy("other.pem", "trusted.pem")
            etcd.stop(0)
            etcd.start(0)
            app.reach("1 1 0 FAILED_PRECONDITION.*certificate.*")
            etcd.stop(0)
            certify("server", "other")
            etcd.start(0)
            etcd.write(both(2))
            app.reach("2 2 0")

    def test_names_a_server_certificate_that_is_not_for_clients(self):
        with Cluster(1, self.MUTUAL_TLS, self.tls) as etcd:
            etcd.stop(0)
            certify("server", "ca", "-addext", "extendedKeyUsage=serverAuth")
            etcd.start(0)
            for user in ["", ",user=app,password=hunter2"]:
                with follow(FOLLOWER, etcd.urls, "--access=ca=ca.pem,cert=client.pem,key=client.key" + user,
                            "--norequired", "--timeout=1s") as app:
                    app.reach("0 0 0 UNAVAILABLE.*clientAuth.*")

    def test_follows_a_restored_cluster_that_has_passwords(self):
        with Cluster(1, ["--bcrypt-cost=4"]) as etcd:
            etcd.write(both(5))
            self.require_passwords(etcd)
            self.log_in(etcd)
            snapshot = etcd.snapshot("--user=root:hunter2")
            # A token has the index of the log, which the restored cluster will not reach.
            for _ in range(100):
                etcd.write(both(6))
            with watching(etcd, self.PASSWORD) as app:
                etcd.restore(snapshot)
                app.reach("5 5 0")
                self.log_in(etcd)
                etcd.write(both(2))
                app.reach("2 2 0")

    def test_tls_verifies_the_server_and_presents_a_certificate(self):
        with Cluster(1, self.MUTUAL_TLS, self.tls) as etcd:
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

    def test_logs_in_and_names_what_is_wrong_with_a_user(self):
        with Cluster(1, ["--bcrypt-cost=4"]) as etcd:
            access = self.PASSWORD
            with follow(FOLLOWER, etcd.urls, access) as app:
                app.expect("ready")  # Authentication is still off.
            self.require_passwords(etcd)

            def write_as_root(value):
                self.log_in(etcd)
                etcd.write(both(value))

            for flags, cause in [([], "user name is empty"), ([access + "2"], "UNAUTHENTICATED.*name or password"),
                                 ([access, "--prefixes=/other/"], "PERMISSION_DENIED")]:
                with follow(FOLLOWER, etcd.urls, *flags) as app:
                    self.assertNotIn("hunter2", app.expect("failed .*" + cause))
            with follow(FOLLOWER, etcd.urls, access) as app:
                app.expect("ready")
                write_as_root(1)
                app.expect("commit 1 1")
                etcd.stop(0)
                etcd.start(0)
                write_as_root(2)
                app.expect("commit 2 2")


if __name__ == "__main__":
    if sys.argv[1] == "--3.5":
        del sys.argv[1]
        need_etcd_3_5()
    need("etcd", "etcdctl", "openssl")
    FOLLOWER = os.path.abspath(sys.argv.pop(1))
    unittest.main()
