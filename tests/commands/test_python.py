"""The Python package: what it takes, what it says, and how it shares the interpreter."""

import inspect
import json
import locale
import logging
import os
import re
import signal
import subprocess
import threading
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, ROOT, run
from python_package import OPTIONS, assert_same_bits, chirpsieve, strain_of
from search_files import RATE, START, Job

BANK = {"mass1": [5.0, 5.5], "mass2": 5}
os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("job"), seconds=48, templates=2, signals=[(0, 20, 15)])


@pytest.fixture(scope="module")
def triggers(job):
    return search(strain_of(job.samples))


def search(strain, bank=BANK, **changes):
    return chirpsieve.search(strain, bank, **OPTIONS | changes)


def test_the_notebook_finds_its_signal(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{Path(PROGRAM).parent}:{os.environ['PATH']}")
    names = {}
    for cell in json.loads((ROOT / "examples/detect_a_signal.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    names["scratch"].cleanup()
    best = names["best"]
    assert best["time"] == pytest.approx(START + 70.25, abs=0.05) and best["ifar_is_bound"]
    for detector, series in names["series"].items():
        assert abs(series["snr"]).max() == pytest.approx(best[f"{detector}_snr"], rel=0.1)
    assert [len(ax.lines) for ax in names["figure"].axes] == [1, 1, 2]
    names["figure"].savefig(tmp_path / "figure.png", dpi=30)


def test_inputs_in_other_forms_give_the_same_triggers(job, triggers, tmp_path):
    config, text = tmp_path / "search.cfg", tmp_path / "bank.csv"
    config.write_text("snr-threshold = 4.5; chisq-bins = 99; checkpoint-interval = 5;")
    text.write_text("Mass1,Mass2\n5,5\n5.5,5\n")
    strided = np.repeat(job.samples.astype(">f8"), 2)[::2]
    rows = np.array([(5, 5, b"TaylorF2"), (5.5, 5, b"TaylorF2")], "f8,i4,S9")
    rows.dtype.names = "mass1", "mass2", "approximant"
    for strain, bank, changes in [
        ({"h1:STRAIN": strain_of(strided, None)}, rows, {"approximant": None}),
        (str(job.folder / "*.hdf5"), text, {"sample_rate": 2048.0, "approximant": ["TaylorF2"]}),
        (chirpsieve.Strain(job.strain), chirpsieve.read_bank(text), {"pad_data": np.int8(4)}),
        (job.strain, [{"mass1": m, "mass2": 5} for m in (5, 5.5)], {"snr_threshold": "4.5"}),
        (job.strain, BANK, {"config": config, "snr_threshold": None, "pycbc_rounding": False}),
    ]:
        assert_same_bits(search(strain, bank, **changes), triggers)


def test_a_locale_with_decimal_commas_changes_nothing(job, tmp_path, monkeypatch):
    (tmp_path / "source").write_text('LC_NUMERIC\ndecimal_point ","\nEND LC_NUMERIC\n')
    subprocess.run(["localedef", "-ci", "source", "./commas"], cwd=tmp_path, capture_output=True)
    if not (tmp_path / "commas/LC_NUMERIC").exists():
        pytest.skip("localedef cannot make a locale")
    (tmp_path / "gates.txt").write_text(f"{START + 30.5} 0.5 0.25\n")
    expected = search(job.strain, gating_file=tmp_path / "gates.txt")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    locale.setlocale(locale.LC_NUMERIC, "commas")
    try:
        assert locale.str(0.5) == "0,5"
        assert_same_bits(search(job.strain, gating_file=tmp_path / "gates.txt"), expected)
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")


def test_masked_samples_are_a_gap_in_the_search_and_the_series(job, caplog):
    samples = np.ma.array(np.tile(job.samples, 2))
    samples[48 * RATE] = np.ma.masked
    with caplog.at_level(logging.INFO, "chirpsieve"):
        spans = search(strain_of(samples))["search"]
    assert len(spans) == 2 and f"left out GPS {START + 48}" in caplog.text
    series = chirpsieve.snr_series(strain_of(samples), {"mass1": 5, "mass2": 5}, **OPTIONS)
    assert len(series) == RATE * sum(spans["end_time"] - spans["start_time"])
    assert np.isnan(series.plot().lines[0].get_ydata()).sum() == 1


def test_tables_are_indexed_by_column_row_mask_and_group(triggers):
    loud = triggers[triggers["snr"] > 10]
    assert isinstance(loud, chirpsieve.Triggers) and 0 < len(loud) < len(triggers)
    assert loud[0]["end_time"] == pytest.approx(START + 20, abs=0.01) and loud[0]["mass1"] == 5
    assert [row["snr"] for row in loud] == list(dict(loud)["snr"])
    assert "snr" in loud and "search" in loud and len(loud["gating/auto"]) == 0
    assert f"{loud[0]['end_time']:.4f}" in repr(loud)
    assert len(loud.plot().collections[0].get_offsets()) == len(loud)
    assert not len(loud[:0].plot().collections[0].get_offsets())
    assert "<b>" not in chirpsieve.Table({"<b>": np.array(["<b>"])})._repr_html_()
    with pytest.raises(KeyError, match="there are end_time, snr"):
        triggers["SNR"]


@pytest.mark.parametrize(
    "changes", [{"snr_treshold": 5}, {"snr_threshold": "loud"}, {"segment_start_pad": 1}]
)
def test_messages_are_the_programs(job, changes):
    with pytest.raises(chirpsieve.InputError) as raised:
        search(job.strain, job.bank, **changes)
    assert job.run(status=2, **changes).stderr.endswith(f"chirpsieve: {raised.value}\n")


def test_mistakes_are_named(job):
    strain, unnamed = strain_of(job.samples), strain_of(job.samples, None)
    before = job.strain.read_bytes()
    for message, mistake in {
        "has no times": lambda: search(job.samples),
        "one row of real samples": lambda: strain_of(job.samples * 1j),
        "start is 'noon'": lambda: strain_of(job.samples, start="noon"),
        "names no detector": lambda: chirpsieve.detect([unnamed, unnamed], BANK),
        "H1 is given as that of L1": lambda: search({"L1": strain}),
        "not that of H1 and L1": lambda: search([strain, strain_of(job.samples, "L1")]),
        "there is no strain": lambda: search([]),
        "absent.hdf5": lambda: search("absent.hdf5"),
        "zero byte": lambda: search(strain, approximant="Taylor\0F2"),
        "there is no bank": lambda: search(strain, None),
        "the bank is of type int": lambda: search(strain, 3),
        "mass2 has 1 rows": lambda: search(strain, {"mass1": [5, 6], "mass2": [5]}),
        "column mass1 holds object": lambda: search(strain, {"mass1": [5, None], "mass2": 5}),
        "psd is not": lambda: search(strain, psd="noise.txt"),
        "PSD is nan at 9 Hz": lambda: search(strain, psd=([1, 9], [1e-46, np.nan])),
        "program only": lambda: search(strain, checkpoint_dir="kept"),
        "input": lambda: search(job.strain, output=job.strain),
        "one template": lambda: chirpsieve.snr_series(strain, BANK, **OPTIONS),
        "holds no triggers": lambda: chirpsieve.read_triggers(job.bank),
    }.items():
        with pytest.raises(chirpsieve.InputError, match=message):
            mistake()
    assert job.strain.read_bytes() == before


def test_newer_and_looped_files_are_refused(tmp_path):
    with h5py.File(tmp_path / "newer.hdf", "w") as file:
        file.create_group("provenance").attrs.update(format="triggers", format_version=99)
    with pytest.raises(chirpsieve.InputError, match="use a newer chirpsieve"):
        chirpsieve.read(tmp_path / "newer.hdf")
    with h5py.File(tmp_path / "looped.hdf", "w") as file:
        file["again"] = file["/"]
    with pytest.raises(chirpsieve.InputError, match="too many groups"):
        chirpsieve.read(tmp_path / "looped.hdf")


@pytest.mark.parametrize(
    "function, command", [("search", "search"), ("detect", "detect"), ("place_bank", "bank place")]
)
def test_help_is_the_programs(function, command):
    function = getattr(chirpsieve, function)
    theirs = " ".join(run(*command.split(), "--help").stdout.split())
    described = re.findall(r"^(\w+) : .*\n((?:    .*\n?)+)", function.__doc__, re.MULTILINE)
    assert len(described) > 25
    for keyword, text in described:
        assert keyword in inspect.signature(function).parameters
        assert f"--{keyword.replace('_', '-')}" in theirs and " ".join(text.split()) in theirs


def test_other_threads_run_and_ctrl_c_stops_a_search(job):
    """Its first progress wakes a thread, which could not signal if the search held the GIL."""
    bank = {"mass1": np.linspace(5, 6, 3000), "mass2": 5}
    shares, started = [], threading.Event()

    def interrupt():
        started.wait(60)
        os.kill(os.getpid(), signal.SIGINT)

    threads = threading.active_count()
    sender = threading.Thread(target=interrupt)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    sender.start()
    with pytest.raises(KeyboardInterrupt):
        search(job.strain, bank, mode="direct", output=job.folder / "stopped.hdf",
               progress=lambda share: (shares.append(share), share and started.set()))  # fmt: skip
    signal.signal(signal.SIGINT, handler)
    sender.join()
    assert 0 < shares[-1] < 1 and threading.active_count() == threads
    assert not list(job.folder.glob("stopped*"))


def test_a_slow_call_draws_its_progress_on_a_terminal(job, monkeypatch, capsys):
    clock = iter(range(10**6))
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    search(job.strain)
    assert "\rsearch: 100%" in capsys.readouterr().err
    search(job.strain, progress=False)
    assert capsys.readouterr().err == ""
