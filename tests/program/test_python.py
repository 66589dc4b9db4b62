"""`import panum`, as a modeller uses it."""

import importlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lab import BUILD, DOTS, LEAVES, MASKED, ROOT, SLOW, blocks, column, panum_json, sql, until, write
from lab import panum as command

if not (BUILD / "python").exists():
    pytest.skip("needs a build with PANUM_PYTHON", allow_module_level=True)
sys.path.insert(0, str(BUILD / "python"))
panum = importlib.import_module("panum")

ENV = {"PYTHONPATH": str(BUILD / "python"), "OMP_NUM_THREADS": "1"}
ORACLE = "psychometric:threshold=2,width=2,x=size"

CORRELATORS = """
import numpy as np
import panum

VIEW = dict(tasks=("choice",), images=True, field_deg=2, size_px=28)
GAIN = (panum.Parameter("gain", 50, 1, 1000, nuisance=True),)

def reply(pair, task, rng):
    left, right = pair - 0.5
    evidence = float(np.mean(left * (np.roll(right, 1, axis=1) - np.roll(right, -1, axis=1))))
    near = 1 / (1 + np.exp(-task.parameters["gain"] * evidence))
    return panum.Reply("near" if rng.random() < near else "far", {"evidence": evidence}, {"near": near})

class Stepped(panum.Model):
    needs = panum.Needs(**VIEW)
    declaration = panum.Declaration("correlator", GAIN, deterministic=True)
    def step(self, glimpse):
        print("printing breaks nothing")
        self.pair = glimpse.pair()
    def respond(self):
        return reply(self.pair, self.task, self.rng)

class Batched(Stepped):
    needs = panum.Needs(batch_trials=5, **VIEW)
    def __init__(self):
        self.sizes = []
    def respond_to_batch(self, trials):
        self.sizes.append(len(trials))
        return [reply(trial.pair(), trial.task, trial.rng) for trial in trials]

if __name__ == "__main__":
    import sys
    panum.serve(globals()[sys.argv[1]]())
"""


@pytest.fixture
def dots():
    return panum.load(write("dots.toml", DOTS), set={"repeats": 8})


@pytest.fixture
def correlators(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ENV["PYTHONPATH"])
    names = {"__name__": "correlators"}
    exec(Path(write("correlators.py", CORRELATORS)).read_text(), names)
    return names


def script(text, **options):
    return subprocess.Popen([sys.executable, "-B", write("script.py", text)], env=os.environ | ENV, **options)


def manual_example(name, then):
    for file, text in blocks(ROOT / "docs/python.md", "(?:toml|python)"):
        if file:
            write(file, text)
    assert script(Path(name).read_text() + then).wait() == 0


def test_the_manuals_first_example_runs():
    assert script(blocks(ROOT / "docs/python.md", "python")[0][1]).wait() == 0


def test_the_manuals_network_learns_depth_and_is_compared_and_benchmarked():
    then = """
images, labels = panum.render("depth.toml", 400, seed=2, **VIEW)
is_right = (log_odds_of_near(torch.from_numpy(images)) > 0).numpy() == (labels.sign > 0)
assert is_right[labels.size_arcmin >= 2].mean() > 0.9
assert comparison.winner == "network" and len(comparison.predictions()) == 200
own = scores[scores.model == "network"].iloc[0]
assert own.error < own.baseline_error and not own.fitted
assert "options are" in panum.benchmark("goncalves2018-tuning", Network()).notices[0]

stimuli = panum.stream("depth.toml", 12, threads=1, **VIEW)
loader = torch.utils.data.DataLoader(stimuli, batch_size=4, num_workers=2, multiprocessing_context="fork")
batches = [images for images, _ in loader]
assert np.array_equal(torch.cat(batches).numpy(), stimuli.load()[0])
"""
    manual_example("network.py", then)


def test_the_manuals_five_parameters_are_recovered_within_their_intervals():
    manual_example("gain_control.py", "fitted.assign(truth=fitted.parameter.map(truth)).to_csv('fitted.csv')")
    fitted = pd.read_csv("fitted.csv").dropna()
    # Of fifteen 95% intervals, three or more miss in 4% of studies.
    assert len(fitted) == 15 and ((fitted.low <= fitted.truth) & (fitted.truth <= fitted.high)).sum() >= 13
    bounded = fitted[fitted.parameter != "saturation"]
    assert (bounded.high / bounded.low < 1.5).all()


def test_python_and_the_command_line_give_the_same_results(dots):
    command("render", "dots.toml", "--trials", 9, "--field-deg", 3, "--size-px", 40, "--out", "out")
    images, labels = panum.render("dots.toml", trials=9, field_deg=3, size_px=40)
    assert np.array_equal(images, np.load("out/images.npy")) and images.flags.owndata
    pd.testing.assert_frame_equal(labels, pd.read_csv("out/labels.csv"), check_dtype=False)

    people = panum.simulate(dots, ORACLE, "lab.db", observers=2)
    again = (
        "simulate",
        "dots.toml",
        "--set",
        "repeats=8",
        "--model",
        ORACLE,
        "--observers",
        2,
        "--db",
        "lab.db",
    )
    assert (people.trials, panum_json(*again)["already_there"]) == (96, 2)
    command("export", "lab.db", "--out", "tables")
    pd.testing.assert_frame_equal(panum.read(people), pd.read_csv("tables/trials.csv"), check_dtype=False)
    assert panum.check("dots.toml").minutes == panum_json("check", "dots.toml")["minutes"]

    fits = panum.fit(people, by=[], x="size")
    assert fits.json == panum_json(
        "fit", "lab.db", "--x", "size", "--set", "analysis.by=[]", "--out", "f.html"
    )
    assert list(fits.fits.columns[:2]) == ["observer", "threshold"] and len(fits.fits) == 2
    comparison = panum.compare(people, ORACLE, fit={"width": np.array([1, 2])})
    assert comparison.json == panum_json(
        "compare", "lab.db", "--model", ORACLE, "--fit", "width=1,2", "--out", "c.html"
    )
    comparison.save("saved.html")
    assert Path("saved_figures/curves.csv").read_text() == Path("c_figures/curves.csv").read_text()
    assert (
        comparison._repr_html_().count("<svg") == len(comparison.figures)
        and "body {" not in fits._repr_html_()
    )
    assert "<svg" in fits.figures["data"]._repr_html_() and len(fits.figures["data"].data()) > 6


def test_a_stream_gives_the_same_trials_in_any_order_and_after_pickling(dots):
    stimuli = panum.stream(dots, 10**9, field_deg=2)
    images, labels = panum.render(dots, 70, field_deg=2)
    assert len(stimuli) == 10**9 and stimuli[-1][0].shape == stimuli.shape == (2, 56, 56)
    for place, (pair, own) in zip(range(70), stimuli, strict=False):
        assert np.array_equal(pair, images[place]) and own == labels.loc[place].to_dict()
    assert np.array_equal(pickle.loads(pickle.dumps(stimuli))[np.int64(66)][0], images[66])
    pd.testing.assert_frame_equal(next(stimuli.batches(70))[1], labels)
    with pytest.raises(IndexError):
        stimuli[10**9]
    with pytest.raises(panum.InputError, match="panum.stream"):
        stimuli.load()


def test_a_model_has_the_main_phase_that_render_has_and_may_answer_with_a_column():
    class Meter(panum.Model):
        needs = panum.Needs(tasks=("magnitude",), images=True, field_deg=0.2, batch_trials=4)

        def respond_to_batch(self, trials):
            return np.array([[trial.pair().mean()] for trial in trials])

    text = MASKED[: MASKED.rindex("[[phase]]")]
    changes = {
        "factors.ms": [50, 400],
        "factors.absent": [0],
        "task": {"type": "magnitude", "min": 0, "max": 1},
    }
    trials = panum.read(
        panum.simulate(panum.load(write("masked.toml", text), set=changes), Meter(), "lab.db")
    )
    assert list(trials.response) == pytest.approx([0.9, 0.9])


def test_each_label_has_one_type_which_is_that_of_the_trials_table():
    text = DOTS.replace("far", "1").replace("near", "2")
    experiment = panum.load(
        write("dots.toml", text), set={"factors.cued": [True, False], "factors.word": ["007", "a", 120]}
    )
    people = panum.simulate(experiment, ORACLE, "lab.db")
    labels = panum.render(people, field_deg=2, size_px=4)[1].drop(columns="rt_s")
    pd.testing.assert_frame_equal(labels, panum.read(people)[labels.columns], check_dtype=False)
    assert labels.cued.dtype == bool and labels.seq.dtype == int
    assert list(labels.response == labels.right_answer) == list(labels.correct)
    assert {own["word"] for _, own in panum.stream(experiment, field_deg=2, size_px=4)} == {"007", "a", "120"}


def test_results_keep_to_their_own_files_after_a_change_of_folder_or_an_edit(dots, monkeypatch):
    people = panum.simulate(dots, ORACLE, "lab.db")
    stimuli = panum.stream(dots, field_deg=2)
    first = Path("dots.toml").absolute()
    write("other/dots.toml", LEAVES)
    monkeypatch.chdir("other")
    panum.simulate("dots.toml", "v1", "lab.db")
    assert len(panum.read(people)) == 48 and set(panum.read(people).experiment) == {"dots.toml"}
    assert np.array_equal(panum.render(dots, 1, field_deg=2)[0][0], stimuli[0][0])
    first.write_text(DOTS.replace("target_deg = 2", "target_deg = 1"))
    with pytest.raises(panum.InputError, match="has changed"):
        pickle.loads(pickle.dumps(stimuli))


@SLOW
def test_one_class_scores_alike_as_an_object_in_batches_and_as_a_child_process(dots, correlators):
    people = panum.simulate(dots, panum.variant(correlators["Stepped"](), gain=100), "lab.db")
    batched = correlators["Batched"]()
    children = [f"external:command={sys.executable} correlators.py {name}" for name in ("Stepped", "Batched")]
    found = [panum.compare(people, model) for model in (correlators["Stepped"](), batched, *children)]
    assert all(one.json["ranking"] == found[0].json["ranking"] for one in found)
    assert found[0].fitted.query("parameter == 'gain'").eval("low < 100 < high").all()
    assert np.median(batched.sizes) == 5

    panum.simulate(dots, correlators["Stepped"](), "stepped.db")
    panum.simulate(dots, batched, "batched.db", threads=1)
    trials = panum.read("batched.db")
    pd.testing.assert_frame_equal(trials.iloc[:, 1:], panum.read("stepped.db").iloc[:, 1:])
    images, _ = panum.render("batched.db", field_deg=2, size_px=28)
    task, rng = panum.Task("choice", [], {}, {"gain": 1}), np.random.default_rng(0)
    assert [correlators["reply"](pair, task, rng).measures["evidence"] for pair in images] == list(
        trials.evidence
    )


def test_a_sampled_model_scores_the_same_in_batches_and_a_staircase_takes_one_trial_at_a_time(
    dots, correlators
):
    people = panum.simulate(dots, ORACLE, "lab.db")
    models = [correlators["Stepped"](), correlators["Batched"]()]
    for model in models:
        model.declaration = panum.Declaration("noisy", correlators["GAIN"])
    one, other = (panum.compare(people, model, fit="none", repeats=4).json["ranking"] for model in models)
    assert one == other
    models[1].sizes.clear()
    assert panum.simulate("stereoacuity", models[1], "track.db").trials == len(models[1].sizes) > 20


def test_a_model_runs_on_the_calling_thread_with_pixels_that_it_may_keep_and_cannot_spoil():
    class Converging(panum.Model):
        needs = panum.Needs(images=True, moves_eyes=True)
        threads, kept = set(), []

        def step(self, glimpse):
            self.threads.add(threading.get_ident())
            if glimpse.changed:
                self.kept.append((glimpse.images[0].patch, glimpse.images[0].patch.copy()))
            return 0.5, 0

    panum.simulate(write("leaves.toml", LEAVES), Converging(), "lab.db")
    assert Converging.threads == {threading.get_ident()}
    assert all(np.array_equal(view, copy) and not view.flags.writeable for view, copy in Converging.kept)
    # Half a degree a second, from the delay of 100 ms to the middle of the window at 440 ms.
    assert list(panum.read("lab.db").vergence_arcmin) == pytest.approx([30 * 0.34] * 4, abs=0.3)


def test_each_practice_starts_from_the_object_as_it_was_given_and_a_read_out_can_be_fitted(dots):
    class Learner(panum.Model):
        needs = panum.Needs(tasks=("choice",), practice_trials=12)

        def __init__(self):
            self.lessons = []

        def learn(self, right):
            self.lessons.append(right)

        def respond(self):
            return panum.Reply("near", {"lessons": len(self.lessons)})

    class ReadOut(panum.Model):
        needs = panum.Needs(images=True, field_deg=2, practice_trials=12, read_out=True)
        declaration = panum.Declaration("", (panum.Parameter("noise", 0.01, 0.001, 0.1),), deterministic=True)

        def step(self, glimpse):
            left, right = glimpse.pair() - 0.5
            self.units = [np.mean(left * np.roll(right, shift, axis=1)) for shift in (-1, 1)]

        def activity(self, time_s):
            return panum.Activity(self.units, self.task.parameters["noise"])

    learner = Learner()
    trials = panum.read(panum.simulate(dots, learner, "learner.db", observers=2))
    assert set(trials.lessons) == {12} and learner.lessons == []
    found = panum.compare(panum.simulate(dots, ReadOut(), "lab.db"), ReadOut(), fit={"noise": [0.01, 0.1]})
    assert found.fitted.set_index("parameter").value["noise"] == 0.01


def sleep():
    time.sleep(1000)


def spin():
    while True:
        try:
            sum(range(100))
        except Exception:
            continue


FAULTS = {
    "ZeroDivisionError: division by zero": lambda: 1 / 0,
    "SystemExit": sys.exit,
    "not None": lambda: None,
    "not finite": lambda: float("nan"),
    "neither a number nor text": object,
    'answered "sideways"': lambda: "sideways",
    "add up": lambda: panum.Reply("near", probabilities={"near": 0.9, "far": 0.9}),
    "no answer for 1 s": sleep,
    "timeout_s": spin,
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_model_that_fails_is_named_and_its_finished_trials_are_kept(dots, message):
    class Faulty(panum.Model):
        needs = panum.Needs(tasks=("choice",))
        answers = 0

        def respond(self):
            self.answers += 1
            return FAULTS[message]() if self.answers > 20 else "near"

    hangs = FAULTS[message] in (sleep, spin)
    with pytest.raises(panum.ModelError, match=message) as raised:
        panum.simulate(dots, panum.variant(Faulty(), timeout_s=1 if hangs else 60), "lab.db", threads=1)
    assert "Faulty" in str(raised.value) and column("lab.db", "SELECT count(*) FROM results") == [20]
    assert isinstance(raised.value.__cause__, ZeroDivisionError) == message.startswith("Zero")
    assert panum.simulate(dots, ORACLE, "lab.db").trials == 48


def test_a_batch_of_the_wrong_length_is_refused_and_the_earlier_batches_are_kept(dots):
    class Short(panum.Model):
        needs = panum.Needs(tasks=("choice",), batch_trials=20)

        def respond_to_batch(self, trials):
            return ["near"] * 20

    with pytest.raises(panum.ModelError, match="20 answers to a batch of 8 trials"):
        panum.simulate(dots, Short(), "lab.db")
    assert column("lab.db", "SELECT count(*) FROM results") == [40]


def test_ctrl_c_stops_a_simulation_and_the_same_call_finishes_it_with_the_same_rows():
    write("leaves.toml", LEAVES)
    text = """
import os, pathlib, time, panum
experiment = panum.load("leaves.toml", set={"repeats": 300})
def wait_for_ctrl_c(work, done, total):
    if work == "simulating trials":
        pathlib.Path("begun").touch()
        time.sleep(1000)
try:
    panum.simulate(experiment, "v1", "stopped.db", progress=wait_for_ctrl_c, threads=1)
except KeyboardInterrupt:
    kept = len(panum.read("stopped.db"))
    assert kept > 0 and panum.simulate(experiment, "v1", "stopped.db").trials == 600 - kept
    panum.simulate(experiment, "v1", "whole.db")
"""
    running = script(text, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    until(Path("begun").exists, 200)
    running.send_signal(signal.SIGINT)
    assert running.wait() == 0
    rows = "SELECT session, seq, response, measures FROM results ORDER BY seq"
    assert sql("stopped.db", rows) == sql("whole.db", rows)


def test_an_interrupt_ends_a_fit_and_a_wait_for_a_child_that_would_never_end(dots):
    def interrupt(*_):
        raise KeyboardInterrupt

    people = panum.simulate(dots, ORACLE, "lab.db")
    write(
        "mute.py",
        """print('{"protocol": 2, "tasks": ["choice"]}', flush=True)\nimport time; time.sleep(1e5)""",
    )
    with pytest.raises(KeyboardInterrupt):
        panum.compare(people, f"external:command={sys.executable} mute.py,timeout_s=1e5", progress=interrupt)


def test_other_threads_run_during_a_call_and_may_make_their_own(dots):
    class Waiting(panum.Model):
        needs = panum.Needs(tasks=("choice",))

        def respond(self):
            both.wait(100)
            return "near"

    both = threading.Barrier(2)
    other = threading.Thread(target=panum.simulate, args=(dots, Waiting(), "other.db"))
    other.start()
    panum.simulate(dots, Waiting(), "own.db")
    other.join()
    assert len(panum.read("other.db")) == len(panum.read("own.db")) == 48


def test_slips_get_panums_messages_and_a_files_command_is_not_run(dots):
    for message, call in {
        'did you mean "stereoacuity"': lambda: panum.load("stereoacuiti"),
        "whole number": lambda: panum.render(dots, -1, field_deg=2),
        "field_deg": lambda: panum.render(dots, 1, field_deg=float("nan")),
        "observers": lambda: panum.simulate(dots, ORACLE, "x.db", observers=0),
        "name a model": lambda: panum.simulate(dots, [], "x.db"),
        "two objects": lambda: panum.simulate(dots, [panum.Model(), panum.Model()], "x.db"),
        "repeats": lambda: panum.compare("x.db", ORACLE, repeats=0),
        "for fit alone": lambda: panum.compare("x.db", ORACLE, where="size > 1"),
        "name a database": lambda: panum.fit([]),
        "not agreed": lambda: panum.simulate(
            write("theirs.toml", DOTS + '[models.external]\ncommand = "touch ran"'), "external", "x.db"
        ),
    }.items():
        with pytest.raises(panum.InputError, match=message):
            call()
    assert not Path("ran").exists() and not Path("x.db").exists()
    with pytest.raises(TypeError, match="instance"):
        panum.simulate(dots, panum.Model, "x.db")


def test_the_stubs_name_all_that_the_native_module_has():
    names = {"__name__": "stubs"}
    exec((ROOT / "sessions/python/panum/_native.pyi").read_text(), names)
    for name, native in vars(panum._native).items():
        if isinstance(native, type) and not issubclass(native, Exception):
            declared = {*vars(names[name]), *getattr(names[name], "__annotations__", {})}
            assert {n for n in vars(native) if n[0] != "_"} == {n for n in declared if n[0] != "_"}, name
