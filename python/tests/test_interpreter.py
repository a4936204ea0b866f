"""Nothing aborts the interpreter, or deadlocks with the GIL."""

import os
import sys
import time

import probe
import pytest

import knobs


def test_a_bad_variable_raises(python):
    script = """
        import knobs

        steps = knobs.define("t_steps", 1, "", in_fingerprint=True)
        uses = [knobs.fingerprint, knobs.Context.frozen, knobs.dump, knobs.validate]
        for use in [lambda: steps.value, *uses]:
            try:
                use()
            except knobs.BadValueError as error:
                print(error)
        steps.set(2)
        import probe
    """
    output = python(script, status=1, T_STEPS="many", PROBE_N="-1")
    assert output.count('"many" from variable T_STEPS') == 5
    assert "BadValueError: probe_n: bad value" in output


def test_a_module_with_its_own_registry_is_refused(python):
    output = python("import probe", status=1, PYTHONPATH=os.environ["PROBE_WITH_OWN_KNOBS"])
    assert "ImportError: this extension has its own copy of knobs" in output


def test_cpp_may_keep_the_gil_while_a_check_or_callback_needs_it(python):
    script = """
        import threading, time
        import knobs, probe

        inside = threading.Event()

        def slow(value):
            inside.set()
            time.sleep(0.002)
            return True

        def keep_setting():
            for value in range(100):
                checked.set(value)
                knobs.config.update("probe_n", value)

        checked = knobs.define("t_checked", 0, "", check=slow)
        subscription = knobs.option("probe_n").on_change(slow)
        thread = threading.Thread(target=keep_setting)
        thread.start()
        while thread.is_alive():
            inside.wait(0.1)
            inside.clear()
            assert probe.write(1000)
            subscription.close()
            subscription = knobs.option("probe_n").on_change(slow)
        print(checked.value)
    """
    assert python(script) == "99\n"


def test_exits_cleanly_while_other_threads_are_in_knobs(python, tmp_path):
    script = """
        import sys, threading, time
        import knobs, probe

        def spin():
            while True:
                time.sleep(0)

        def write():
            while True:
                checked.set(1)
                knobs.reload_files()

        checked = knobs.define("t_checked", 0, "", check=lambda value: not time.sleep(0.001))
        knobs.load_file(sys.argv[1])
        knobs.watch_files()
        knobs.option("probe_n").on_change(lambda value: None)
        probe.start_writer()
        for target in [write, knobs.bind(spin), checked(2)(spin)]:
            threading.Thread(target=target, daemon=True).start()
        time.sleep(0.05)
    """
    (tmp_path / "a.json").write_text("{}")
    for _ in range(10):
        python(script, tmp_path / "a.json")


def test_a_check_may_not_write_and_a_callbacks_exception_is_reported(n, define, monkeypatch):
    checked = define(0, check=lambda value: n.set(value) if value else True)
    with pytest.raises(knobs.BadValueError, match="not change"):
        checked.set(5)
    assert n.value == 1
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: reported.append(event.exc_type))
    with n.on_change(lambda value: 1 / (value - 2)):
        n.set(2)
    assert (reported, n.value) == ([ZeroDivisionError], 2)


@pytest.mark.parametrize("ending", [KeyboardInterrupt, SystemExit])
def test_ctrl_c_or_exit_in_a_check_is_not_lost(define, ending):
    def interrupted(value):
        if value:
            raise ending
        return True

    option = define(0, check=interrupted)
    with pytest.raises(ending):
        try:
            option.set(1)
        finally:
            time.sleep(0.01)
    assert option.value == 0


def test_warnings_go_to_the_warnings_module(define):
    with pytest.warns(knobs.KnobsWarning, match="Gone soon") as caught:
        define(0, deprecated="Gone soon.").set(1)
    assert caught[0].filename == __file__
    with pytest.warns(knobs.KnobsWarning, match="Use probe_n"):
        probe.warn_on_thread()
        time.sleep(0.05)
