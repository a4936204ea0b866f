"""knobsctl's commands for a fleet, against real etcd."""

import concurrent.futures
import subprocess
import sys
import unittest

from admin_harness import HOSTILE, SERVED, AdminTest, harness

NO_SOCKET = {"KNOBSCTL_SOCKET": ""}


class FleetTest(AdminTest):
    def setUp(self):
        super().setUp()
        self.etcd = self.stack.enter_context(harness.Cluster(1))
        self.where = ["--etcd", self.etcd.urls[0], "--prefix", "/app/"]

    def fleet(self, *words, **more):
        return self.ctl(*self.where, *words, **more)

    def fleet_json(self, *words, **more):
        return self.ctl_json(*self.where, *words, **more)

    def follow(self, *flags):
        """Starts a follower, of which only the first has a socket."""
        count = len(self.processes())
        server = self.serve(f"--test_etcd={self.etcd.urls[0]}", "--test_state=", *["--test_socket="] * count, *flags)
        self.await_that(lambda: len(self.processes()) > count)
        return server

    def processes(self):
        return self.etcd.call("kv/range", key=harness.encode("/app-status/process/"),
                              range_end=harness.encode("/app-status/process0")).get("kvs", [])

    def texts(self):
        return {key["name"]: key["text"] for key in self.fleet_json("list")["keys"]}

    def test_a_set_is_tried_on_a_process_or_a_program(self):
        self.follow()
        self.etcd.write({"of_another_release": 1, "app_burst": 200})
        for how in [[], ["--program", SERVED]]:
            for word, cause in [("app_qps=0", "at least 1"), ("app_qps=300", "above app_burst"),
                                ("app_qsp=1", "app_qsp"), ("app_token=hunter2", "secret")]:
                self.assertIn(cause, self.fleet("set", "app_greeting=Hi", word, *how, status=1))
            self.assertIn("dry run", self.fleet("set", "app_qps=5", "--dry-run", *how))
        self.assertIn("--force", self.fleet("set", "app_qps=5", status=2, env=NO_SOCKET))
        self.assertIn("cannot run", self.fleet("set", "app_qps=5", "--program", self.folder / "none", status=1))
        self.assertIn("printed no options", self.fleet("set", "app_qps=5", "--program", "true", status=1))
        self.assertEqual(self.texts(), {"app_burst": "200", "of_another_release": None})

    def test_a_trial_is_at_the_rank_of_the_fleet(self):
        self.follow()
        program = ["--program", SERVED, "--program-flag=--app_qps=10", "--program-flag=--app_burst=20"]
        self.assertIn("above app_burst", self.fleet("set", "app_qps=30", *program, status=1))
        self.fleet("set", "app_qps=30", "app_burst=40", *program)
        self.ctl("set", "app_qps=7")
        self.assertIn("cannot be tried", self.fleet("set", "app_qps=5000", status=1))
        self.assertIn("hidden by a higher source on 1", self.fleet("set", "app_qps=7", "--wait"))
        self.assertIn("no source", self.ctl(*self.where[:3], "/ap/", "set", "app_burst=50", status=1))
        self.assertIn("not tried", self.fleet("set", "app_qps=8", "--force", "-s", self.folder / "none"))

    def test_a_process_that_loses_its_lease_has_not_agreed(self):
        self.follow()
        with self.follow("--test_timeout=1s").frozen():
            reply = self.fleet_json("set", "app_qps=6", "--wait", status=1)
        self.assertCountEqual([one["state"] for one in reply["processes"]], ["current", "gone"])

    def test_waits_for_every_process(self):
        servers = [self.follow() for _ in range(3)]
        printed = self.fleet("set", "app_qps=2000", "app_burst=3000", "app_port=81", "--wait")
        self.assertRegex(printed, r"(?s)app_qps: \(not set\) -> 2000.*3 of 3 .*app_port waits for a restart of 3")
        self.assertEqual([server.tell("qps") for server in servers], ["2000"] * 3)
        with servers[1].frozen():
            printed = self.fleet("set", "app_qps=6", "--wait", "--timeout", "2s", status=1)
            self.assertRegex(printed, rf"(?s)2 of 3 processes have applied.* {servers[1].process.pid} .* behind.*Waiting: ")
            self.assertEqual(self.fleet("status").count("behind"), 1)
        self.assertIn("no option of 3", self.fleet("set", "app_qsp=1", "--force", "--wait", status=1))

    def test_status_shows_a_refusal_until_it_ends(self):
        self.assertIn("no process", self.fleet("status", status=1))
        self.assertIn("no process", self.fleet("set", "app_qps=5", "--force", "--wait", status=1))
        self.follow()
        strict = self.follow("--app_burst=500", "--test_timeout=1s")
        self.assertRegex(self.fleet("set", "app_qps=501", "--wait", status=1), "(?s)1 of 2 .*above app_burst")
        failed = [one["pid"] for one in self.fleet_json("status", status=1)["processes"] if one["state"] == "error"]
        self.assertEqual(failed, [strict.process.pid])
        strict.tell("write")  # This makes the value valid, with no change in etcd.
        self.await_that(lambda: self.run_ctl(*self.where, "status").returncode == 0)

    def test_a_status_key_ends_with_its_process_and_outlives_its_lease(self):
        quitter, victim = self.follow(), self.follow("--test_timeout=1s")
        quitter.process.stdin.close()
        quitter.process.wait()
        [key] = self.processes()
        self.etcd.call("lease/revoke", ID=key["lease"])
        self.await_that(self.processes)
        self.etcd.stop(0)
        self.etcd.start(0)
        self.etcd.write({"app_qps": 7})
        self.await_that(lambda: "current" in self.run_ctl(*self.where, "status").stdout)
        victim.kill()
        self.await_that(lambda: not self.processes())

    def test_undo_walks_back_through_the_history(self):
        self.follow()
        self.assertIn("no change to undo", self.fleet("undo", status=1))
        self.fleet("set", "app_qps=1", "app_greeting=" + HOSTILE, "--actor", HOSTILE)
        self.fleet("set", "app_qps=2")
        self.fleet("set", "app_qps=1")
        self.fleet("unset", "app_greeting")
        self.etcd.write({"app_qps": None})
        self.assertIn("there is no key", self.fleet("unset", "app_qps", status=1))
        for qps, greeting in [("1", None), ("1", HOSTILE), ("2", HOSTILE), ("1", HOSTILE), (None, None)]:
            self.fleet("undo", "--wait")
            texts = self.texts()
            self.assertEqual((texts.get("app_qps"), texts.get("app_greeting")), (qps, greeting))
        history = self.fleet_json("history")["history"]
        self.assertEqual([entry["action"] for entry in history], ["undo"] * 5 + ["unset"] * 2 + ["set"] * 3)
        self.assertEqual((history[5]["actor"], history[-1]["actor"]), (None, HOSTILE))
        self.assertNotRegex(self.fleet("history"), "[\x1b\x9b]|\nforged")

    def test_history_starts_after_a_compaction_and_spans_batches(self):
        self.etcd.write({"app_qps": 1})
        self.etcd.call("kv/compaction", revision=self.etcd.write({"app_qps": 2}))
        self.assertIn("no change to undo", self.fleet("undo", env=NO_SOCKET, status=1))
        for qps in range(3, 1005):
            self.etcd.write({"app_qps": qps})
        self.etcd.write({"app_qps": None})
        self.assertIn("(not set) -> 1004", self.fleet("undo", "--program", SERVED, "--force"))
        self.assertEqual(len(self.fleet_json("history", env=NO_SOCKET)["history"]), 100)

    def test_shows_only_values_that_are_known_to_be_no_secrets(self):
        self.etcd.write({"app_tokn": "hunter2"})
        self.etcd.write({"app_tokn": None, "APP.TOKEN": "hunter2", "app_qps": 5, "unknown": "hunter2"})
        self.assertRegex(self.fleet("list", env=NO_SOCKET), "app_qps +<hidden>")
        self.assertRegex(self.fleet("list", "--program", SERVED), "app_qps +5 ")
        self.follow()
        self.fleet("set", "APP.TOKEN=hunter3", "--force", "--wait")
        self.etcd.write({"app_greeting": "x app_token=hunter4"})
        self.fleet("undo")
        self.fleet("set", "app_greeting=Hi")
        self.fleet("unset", "app_greeting")
        for env in [None, NO_SOCKET]:
            self.assertRegex(self.fleet("list", env=env), "APP.TOKEN +<hidden> .*\napp_qps +5 ")
            self.assertRegex(self.fleet("history", env=env), "(?s)app_greeting +Hi .*app_tokn +<hidden>")
            self.fleet("status", "--json", env=env)

    def test_a_change_during_the_trial_is_not_overwritten(self):
        for meanwhile in ["put /app/app_qps 9", "put /app/app_burst 9", "del /app/app_qps", "del /app/app_burst"]:
            self.etcd.write({"app_qps": 1, "app_burst": 10})
            program = self.folder / "program"
            program.write_text(f'#!/bin/sh\netcdctl --endpoints={self.etcd.urls[0]} {meanwhile}\nexec {SERVED} "$@"\n')
            program.chmod(0o700)
            self.assertIn("someone else changed", self.fleet("set", "app_qps=5", "--program", program, status=1))
            stored = self.etcd.call("kv/range", key=harness.encode("/app/app_qps")).get("kvs", [])
            self.assertNotIn(harness.encode(5), [key["value"] for key in stored])

    def test_each_of_many_operators_sees_what_it_replaces(self):
        def change(qps):
            return self.run_ctl(*self.where, "set", f"app_qps={qps}", "--program", SERVED)

        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            runs = list(pool.map(change, range(1, 25)))
        printed = {run.stdout.splitlines()[0] for run in runs if run.returncode == 0}
        history = self.fleet_json("history", "--program", SERVED)["history"]
        texts = ["(not set)"] + [entry["edits"][0]["after"][0]["text"] for entry in reversed(history)]
        self.assertEqual(printed, {f"app_qps: {before} -> {after}" for before, after in zip(texts, texts[1:])})
        self.assertGreater(len(printed), 0)

    def test_logs_in_and_passes_over_a_dead_member(self):
        for words in ["user add root:rootpw", "user grant-role root root", "role add app", "user add app:hunter9",
                      "role grant-permission --prefix app readwrite /app", "user grant-role app app", "auth enable"]:
            subprocess.run(["etcdctl", "--endpoints=" + self.etcd.urls[0], *words.split()], check=True, capture_output=True)
        self.serve(f"--test_etcd={self.etcd.urls[0]}", "--test_login=user=app,password=hunter9")
        self.where = ["--etcd", f"127.0.0.1:{harness.free_ports(1)[0]},{self.etcd.urls[0]}", "--prefix", "/app/", "--user", "app"]
        self.assertIn("name or password", self.fleet("list", status=1))
        login = {"KNOBSCTL_PASSWORD": "hunter9"}
        self.await_that(lambda: self.run_ctl(*self.where, "status", env=login).returncode == 0)
        self.assertIn("1 of 1", self.fleet("set", "app_qps=5", "--wait", env=login))
        self.assertIn("5 -> (not set)", self.fleet("undo", env=login))


if __name__ == "__main__":
    if "--3.5" in sys.argv:
        sys.argv.remove("--3.5")
        harness.need_etcd_3_5()
    harness.need("etcd", "etcdctl")
    unittest.main()
