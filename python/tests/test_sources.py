import queue
from datetime import timedelta

import pytest

import knobs

APP = """
    import knobs
    from absl import app, flags
    from absl.testing import flagsaver
    import probe

    own = flags.DEFINE_integer("own", 0, "Not knobs'.")
    knobs.define("t_fast", True, "Goes fast.")
    knobs.define("t_list", ["a"], "", repeatable=True)
    knobs.define("t_token", "hunter2", "", secret=True)
    knobs.parse_flags_with_absl()
    print("early", probe.read())
    knobs.option("t_token").reset()
    knobs.parse_flags_with_absl()
    assert knobs.config.t_token == "hunter2"
    knobs.config.update("t_list", ["set", *knobs.config.t_list])

    def main(rest):
        print(rest[1:], own.value, flags.FLAGS.t_fast, knobs.config.t_list, end=" ")
        print(knobs.explain("probe_n"))
        with flagsaver.flagsaver(probe_n=7):
            print("saved", probe.read())
        print("after", probe.read(), "hunter" in flags.FLAGS.flags_into_string())

    app.run(main)
"""


def test_flags_of_absl(python, tmp_path):
    (tmp_path / "flags").write_text("--t_list=c\n")
    output = python(
        APP,
        "--probe_n",
        "5",
        "x",
        "--own=3",
        "--not_fast",
        "--t_list=b",
        f"--flagfile={tmp_path}/flags",
        "--t_token=hunter3",
        PROBE_N="4",
    )
    assert output.startswith(
        "early 5\n['x'] 3 False ['set', 'b', 'c'] probe_n = 5 from flag --probe_n\n"
    )
    assert output.endswith("saved 7\nafter 5 False\n")


def test_absl_shows_help_and_refuses_a_bad_flag(python):
    output = python(APP, "--help", status=1)
    assert "--[no]t_fast: Goes fast." in output
    assert "hunter" not in output
    assert "at least 0" in python(APP, "--probe_n=-1", status=1)
    assert "Did you mean: t_fast" in python(APP, "--t_fsat", status=1)


def test_files_load_reload_and_are_watched(n, tmp_path):
    file = tmp_path / "app.yaml"
    file.write_text("probe: {n: 2}")
    knobs.load_file(file)
    file.write_text("probe: {n: -3}")
    with pytest.raises(knobs.BadValueError, match="line 1"):
        knobs.reload_files()
    file.write_text("probe: {n: 3}")
    assert knobs.reload_files() == ["probe_n", "probe_twice"]
    seen = queue.SimpleQueue()
    with n.on_change(seen.put), knobs.watch_files():
        file.write_text("probe: {n: 4}")
        assert [seen.get(timeout=60), seen.get(timeout=60)] == [3, 4]
    with pytest.raises(knobs.NotFoundError, match=r"none\.yaml"):
        knobs.load_file(tmp_path / "none.yaml")


def test_presets_take_values(define):
    values = {
        define(True).name: False,
        define("").name: " a,b ",
        define(["x"]).name: ["a,b", "é"],
        define({"a": timedelta()}).name: {"b": timedelta(seconds=1.5)},
        define(1, type=int | None).name: None,
        define(None, type=object).name: "1",
    }
    knobs.define_preset("t_preset", values)
    knobs.apply_preset("t_preset")
    assert {name: knobs.option(name).value for name in values} == values


def test_flags_in_a_variable(n, monkeypatch):
    monkeypatch.setenv("T_FLAGS", "--xla_other=1 --probe_n=9")
    knobs.read_flags_from_variable("T_FLAGS", prefix="probe_")
    assert n.value == 9


def test_the_fixtures(python, tmp_path):
    script = """
        import sys
        import knobs, pytest

        steps = knobs.define("t_steps", 1, "") if __name__ == "script" else None

        def test_first(knobs_config):
            knobs_config.update("t_steps", 3)
            knobs.define("t_late", 1, "").set(2)

        def test_second(monkeypatch, knobs_defaults):
            assert steps.value == 1
            monkeypatch.setenv("T_STEPS", "7")
            knobs.reload_env()
            assert steps.value == 7

        def test_third():
            assert (steps.value, knobs.config.t_late) == (2, 1)

        if __name__ == "__main__":
            sys.exit(pytest.main([__file__, "-p", "no:cacheprovider"]))
    """
    assert "3 passed" in python(script, T_STEPS="2")


def test_the_example(python):
    output = python(
        "import runpy; runpy.run_module('runtime.train', run_name='__main__', alter_sys=True)",
        "--rt_enable_x64",
        "--rt_steps=1",
        RT_THREADS="1",
    )
    for line in [
        "main: matmul_f64_default in [64] bits",
        "rt_enable_x64 = true from flag --rt_enable_x64",
        "generator: matmul_f64_highest in [64] bits | between its steps: default",
        "tasks: ['matmul_f64_default in [64] bits', 'matmul_f32_default in [32] bits']",
        "thread: matmul_f64_highest in [64] bits",
        "process: matmul_f64_default in [64] bits",
    ]:
        assert line + "\n" in output
