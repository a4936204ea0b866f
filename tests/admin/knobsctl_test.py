"""knobsctl's commands for one process."""

import json
import os
import pathlib
import pty
import subprocess
import sys
import unittest

from admin_harness import HOSTILE, KNOBSCTL, SERVED, AdminTest

SOURCE = pathlib.Path(__file__).resolve().parents[2]


class KnobsctlTest(AdminTest):
    def on_terminal(self, *words, **variables):
        outer, inner = pty.openpty()
        subprocess.run([KNOBSCTL, "-s", self.socket, *words], stdout=inner, check=True,
                       env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables})
        os.close(inner)
        with open(outer, "rb", buffering=0) as terminal:
            return terminal.read(65536).decode()

    def test_lists_gets_and_explains(self):
        self.serve("--app_qps=50", "--app_hosts=a,b", env={"APP_QPS": "40"})
        self.assertEqual(self.ctl("list", "SERVING"),
                         "OPTION     VALUE  FROM\napp_burst  1000   default\napp_qps    50     flag --app_qps\n")
        self.assertEqual([option["name"] for option in self.ctl_json("list", "app-", "--changed")["options"]],
                         ["app_hosts", "app_qps", "app_token"])
        self.assertEqual(self.ctl("get", "app_hosts"), "a,b\n")
        self.assertEqual(self.ctl_json("get", "app_hosts"), ["a", "b"])
        self.ctl("get", "app_token=hunter2", status=1)
        self.assertIn("is a secret", self.ctl("get", "app_token", status=1))
        self.assertIn("app_qps", self.ctl_json("get", "app_qsp", status=1)["error"])
        self.assertRegex(self.ctl("explain", "app_qps"),
                         r"at least 1\): Requests.*\n.*\nin force +50 +flag.*\nhidden +40 +variable APP_QPS\nhidden +100")

    def test_sets_undoes_and_keeps_a_history(self):
        self.serve("--app_qps=50")
        self.assertIn("above app_burst", self.ctl("set", "app_qps=2000", status=1))
        self.assertEqual(self.ctl("set", "app_qps=2000", "app_burst=3000", "--actor", "first"),
                         "app_burst: 1000 -> 3000\napp_qps: 50 -> 2000\n")
        self.assertRegex(self.ctl("set", "app_qps=7", "--for", "10m"), "2000 -> 7\n.* until 20")
        self.assertIn("dry run", self.ctl("undo", "--dry-run"))
        self.assertIn("7 -> 50", self.ctl("unset", "app_qps", env={"SUDO_USER": "second"}))
        self.assertRegex(self.ctl("undo"), "change 3, which second made at .*\n.*50 -> 7")
        self.assertIn("7 -> 2000", self.ctl("undo"))
        self.assertRegex(self.ctl("history"), r"(?s)\n5 .* undo 2 .*\n3 .* second +unset +app_qps +2000; 7 until .*\(not set\)"
                                              r".*\n1 .* first +set +app_burst +\(not set\) +3000\n +app_qps")

    def test_reloads_and_reports_a_bad_file(self):
        file = self.folder / "app.json"
        file.write_text('{"app_qps": 5}')
        self.serve(f"--knobs_file={file}", "--app_greeting=Hi")
        file.write_text('{"app_qps": 6, "app_port": 81, "app_greeting": "Ho"}')
        for flags, qps in [(["--dry-run"], "5\n"), ([], "6\n")]:
            self.assertRegex(self.ctl("reload", *flags),
                             "5 -> 6\napp_greeting: .* hidden by Hi from flag.*\napp_port: .* restart")
            self.assertEqual(self.ctl("get", "app_qps"), qps)
        self.assertRegex(self.ctl("status"), r"(?s)app.json +file +2 .* ok\n.*app_port +80 +81.*app_qps +5 +6")
        self.assertRegex(self.ctl("explain", "app_port"), "in force +80 .*\nafter a restart +81")
        file.write_text('{"app_qps": 0}')
        self.assertIn("at least 1", self.ctl("reload", status=1))
        self.assertIn("at least 1", self.ctl("status", status=1))
        self.assertIn(f'knobs_source_error{{source="{file}",rank="file"}} 1\n', self.ctl("metrics"))
        self.assertIn("knobs_pending_restarts 1\n", self.ctl("metrics"))

    def test_compares_with_a_process_or_a_dump(self):
        self.serve("--app_qps=5")
        other = self.folder / "other"
        self.serve(f"--test_socket={other}", "--test_state=", "--app_hosts=a")
        self.assertRegex(self.ctl("diff", other), r'THERE\napp_hosts +\[\] +\["a"\]\napp_qps +5 +100\n')
        self.assertIn("No value differs", self.ctl("diff", self.socket))
        dump = json.loads(subprocess.check_output([SERVED, "--knobs_print=json"]))
        del dump["app_burst"]
        (file := self.folder / "dump.json").write_text(json.dumps({**dump, "app_token": "hunter2"}))
        self.assertEqual(self.ctl_json("diff", file)["differences"][:2],
                         [{"name": "app_burst", "here": 1000}, {"name": "app_qps", "here": 5, "there": 100}])
        file.write_text("{")
        self.assertIn("dump.json: line 1", self.ctl("diff", file, status=1))

    def test_text_stays_text(self):
        self.serve()
        printed = self.ctl("set", "app_greeting=" + HOSTILE, "--actor", HOSTILE)
        self.assertEqual(self.ctl("get", "app_greeting"), HOSTILE + "\n")
        self.assertEqual(self.ctl_json("history")["history"][0]["actor"], HOSTILE)
        for words in [["list"], ["explain", "app_greeting"], ["history"], ["status"], ["metrics"], ["--json", "list"]]:
            printed += self.ctl(*words)
        printed += self.ctl("get", HOSTILE, status=1) + self.ctl("set", HOSTILE + "=1", status=1)
        self.assertNotRegex(printed, "[\x1b\x9b]|\nforged")
        self.assertNotRegex(self.on_terminal("get", "app_greeting"), "[\x1b\x9b]")

    def test_prometheus_reads_the_metrics(self):
        try:
            from prometheus_client.parser import text_string_to_metric_families
        except ImportError:
            self.skipTest("Python has no prometheus_client.")
        self.serve()
        self.ctl("set", "app_greeting=" + HOSTILE, "app_qps=5", "--actor", HOSTILE, "--for", "1h")
        samples = {family.name: family.samples for family in text_string_to_metric_families(self.ctl("metrics"))}
        self.assertEqual({name: len(found) for name, found in samples.items()}, {
            "knobs_source_generation": 1, "knobs_source_last_success_timestamp_seconds": 1, "knobs_source_error": 1,
            "knobs_pending_restarts": 1, "knobs_live_values": 1, "knobs_live_value_info": 2,
            "knobs_live_value_expiry_timestamp_seconds": 2})
        self.assertTrue(samples["knobs_live_value_info"][0].labels["value"].endswith(HOSTILE.split("\n")[1]))

    def test_colours_only_a_terminal(self):
        self.serve("--app_qps=5")
        self.assertIn("\x1b[36m5\x1b[0m", self.on_terminal("list", "qps"))
        self.assertNotIn("\x1b", self.on_terminal("list", "qps", NO_COLOR="1"))

    def test_a_wrong_call_exits_with_2(self):
        for words, cause in [([], "command"), (["lsit"], "lsit"), (["get"], "NAME"), (["get", "a", "b"], "b"),
                             (["set", "app_token", "hunter2"], "NAME=VALUE"), (["set", "a=1", "a=2"], "twice"),
                             (["set", "a=\udcff"], "UTF-8"), (["set", "a=1", "--for", "10"], "10m"),
                             (["set", "a=1", "--wait"], "--etcd"), (["--prefix", "/a/", "list"], "--etcd"),
                             (["--etcd", "127.0.0.1:1", "get", "a"], "one process"),
                             (["--etcd", "127.0.0.1:1", "list"], "--prefix")]:
            self.assertIn(cause, self.ctl(*words, status=2))
        self.assertIn("-s SOCKET", self.ctl("list", status=2, env={"KNOBSCTL_SOCKET": ""}))
        self.assertIn("No such file", self.ctl("list", status=1))
        self.assertRegex(self.ctl("--help"), r"(?s)undo.*Examples")
        self.assertRegex(self.ctl("set", "--help"), r"(?s)--for.*Example")

    def test_bash_completes(self):
        self.serve()
        lines = [f"-s {self.socket} se\tapp_q\t5 --fo\t 1h", f"--socket={self.socket} ge\tapp_q\t"]
        shown = subprocess.check_output(
            [sys.executable, SOURCE / "tests/programs/type_into_bash.py", SOURCE / "src/knobsctl/completion.bash", "knobsctl"],
            input="\n".join(lines) + "\n", text=True,
            env={"PATH": f"{pathlib.Path(KNOBSCTL).parent}:{os.environ['PATH']}"})
        self.assertRegex(shown, r"(?s)100 -> 5\s.* until .*\n5\s")


if __name__ == "__main__":
    unittest.main()
