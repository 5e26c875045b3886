"""`detect` on a few minutes of simulated strain, with a small bank."""

import csv
import os
import re
import subprocess

import h5py
import numpy as np
import pytest
from conftest import DEVICE, command_line, run

START, SECONDS, YEAR = 1_000_000_000, 160, 31_557_600
HEADER = "model,gps_time,mass1,mass2,ra,dec,inclination,polarization,snr,distance,detector\n"
# The third lies on the border of two chunks, and only H1 observes the last.
SIGNALS = [START + offset for offset in (25.3, 50.7, 80.0, 150.2)]
CHEAP = "--snr-threshold 5 --slides 100 --follow-up-rate 1 --threads 1".split()
PIECES = "--segment-length 64 --chunk-length 96".split()


def signal_row(time, snr="", distance="", detector=""):
    return f"IMRPhenomD,{time},33,30,5.4,0.7,0.3,0.4,{snr},{distance},{detector}\n"


def read(path, group="candidates"):
    columns = {}
    with h5py.File(path) as file:
        file[group].visititems(
            lambda name, item: columns.update({name: item[:]}) if hasattr(item, "shape") else None
        )
    return columns


def assert_same(first, second):
    for group in "candidates", "background", "psd", "gating":
        ours, theirs = read(first, group), read(second, group)
        assert ours.keys() == theirs.keys()
        for name in ours:
            np.testing.assert_array_equal(ours[name], theirs[name], err_msg=name)


class Network:
    def __init__(self, folder):
        self.folder = folder
        signals = folder / "signals.csv"
        rows = [signal_row(time, snr=14) for time in SIGNALS[:-1]]
        signals.write_text(HEADER + "".join(rows) + signal_row(SIGNALS[-1], snr=12, detector="H1"))
        layout = f"--duration {SECONDS} --gps-start-time {START} --sample-rate 1024 --seed 3"
        options = ["--output-dir", folder, "--injection-file", signals, *layout.split()]
        run("simulate", "--detectors", "H1", "L1", "V1", *options)
        self.strain = {name: next(folder.glob(f"*-{name}_*.hdf5")) for name in ("H1", "L1", "V1")}
        self.bank = folder / "bank.csv"
        masses = np.geomspace(20, 60, 40)
        self.bank.write_text("mass1,mass2\n" + "".join(f"{m},{m / 1.1}\n" for m in masses))
        self.vetoes = folder / "vetoes.csv"
        self.vetoes.write_text(
            f"start,end,detector\n{START + 140},{START + SECONDS},L1\n"
            f"{START + 100.5},{START + 110.25},\n"
        )

    def detect(self, name, *options, detectors=("L1", "H1"), **keywords):
        output = self.folder / name
        strain = [self.strain[detector] for detector in detectors]
        inputs = ["--strain-files", *strain, "--bank-file", self.bank, "--device", DEVICE]
        return output, run("detect", *inputs, "--output", output, *options, **keywords)

    def usual(self, name, *options, **keywords):
        return self.detect(name, *CHEAP, *PIECES, "--veto-file", self.vetoes, *options, **keywords)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return Network(tmp_path_factory.mktemp("network"))


@pytest.fixture(scope="module")
def usual(network):
    return network.usual("usual.hdf", "--csv", network.folder / "usual.csv")


def rows_near(candidates, time):
    return np.flatnonzero(abs(candidates["time"] - time) < 0.3)


def test_each_signal_is_one_candidate_and_leaves_the_background(usual):
    candidates = read(usual[0])
    assert np.all(np.diff(candidates["stat"]) <= 0)
    assert np.all(np.diff(candidates["ifar_years"]) <= 0)
    for time in SIGNALS[:-1]:
        (row,) = rows_near(candidates, time)
        assert row < 3 and candidates["removed"][row] and candidates["p_astro"][row] > 0.9
        assert candidates["ifar_years"][row] * YEAR > 50 * SECONDS
        assert abs(candidates["H1/end_time"][row] - candidates["L1/end_time"][row]) < 0.012
    with h5py.File(usual[0]) as file:
        assert 90 <= file["background"].attrs["slides"] <= 100


def test_time_with_one_detector_is_marked_and_vetoed_time_is_left_out(usual):
    candidates, live = read(usual[0]), read(usual[0], "live")
    (row,) = rows_near(candidates, SIGNALS[-1])
    assert np.isnan(candidates["L1/snr"][row]) and candidates["H1/snr"][row] > 8
    assert candidates["ifar_years"][row] * YEAR < SECONDS
    np.testing.assert_array_equal(candidates["single_detector"], candidates["time"] >= START + 140)
    np.testing.assert_array_equal(live["start_time"] - START, [2, 110.25])
    np.testing.assert_array_equal(live["end_time"] - START, [100.5, SECONDS - 2])


def test_chosen_options_are_printed_and_stored_and_the_csv_matches(network, usual):
    assert "--sample-rate 1024" in usual[1].stderr
    with h5py.File(usual[0]) as file:
        assert file["provenance/options"].attrs["sample-rate"] == "1024"
    with open(network.folder / "usual.csv") as file:
        listed = [float(row["p_astro"]) for row in csv.DictReader(file)]
    np.testing.assert_allclose(listed, read(usual[0])["p_astro"], rtol=1e-8)


def test_ranks_and_a_resumed_checkpoint_change_nothing(network, usual):
    checkpoint = ["--checkpoint-dir", network.folder / "checkpoint"]
    assert_same(network.usual("ranks.hdf", *checkpoint, ranks=3)[0], usual[0])
    for journal in checkpoint[1].rglob("units.journal"):
        os.truncate(journal, journal.stat().st_size - 100)
    output, result = network.usual("resumed.hdf", *checkpoint)
    assert result.stderr.count("resuming") == 2
    assert_same(output, usual[0])
    assert "--slides" in network.usual("other.hdf", *checkpoint, "--slides", 7, status=2)[1].stderr


def test_injections_are_found_in_their_order_and_leave_the_rest_alone(network, usual):
    campaign = network.folder / "campaign.csv"
    times = [START + 125.5, START + 15.25, START + 105, START + 900]
    campaign.write_text(HEADER + "".join(signal_row(time, distance=2000) for time in times))
    output, _ = network.usual("injected.hdf", "--injection-file", campaign, ranks=2)
    assert_same(output, usual[0])
    found = read(output, "injections")
    np.testing.assert_array_equal(found["time"], times)
    np.testing.assert_array_equal(found["analysed"], [1, 1, 0, 0])
    np.testing.assert_array_equal(found["ifar_years"] * YEAR > 50 * SECONDS, [1, 1, 0, 0])
    assert not found["ifar_years"][2:].any()


@pytest.mark.parametrize("detectors", [("H1",), ("V1", "H1", "L1")])
def test_one_or_three_detectors_in_32_seconds(network, detectors):
    span = ["--gps-start-time", START + 10, "--gps-end-time", START + 40]
    output, _ = network.detect("short.hdf", *CHEAP, *span, "--slides", 9, detectors=detectors)
    candidates = read(output)
    assert list(rows_near(candidates, SIGNALS[0])) == [0]
    assert candidates["single_detector"][0] == (len(detectors) == 1)
    assert all(np.isfinite(candidates[f"{name}/snr"][0]) for name in detectors)


def test_a_gap_in_one_detector_leaves_the_other_alone(network):
    segments = network.folder / "segments.txt"
    segments.write_text(f"{START} {START + 40}\n{START + 60} {START + 100}\n")
    options = ["--segment-file", f"L1:{segments}", "--gps-end-time", START + 98, *CHEAP]
    candidates = read(network.detect("gap.hdf", *options)[0])
    rows = [rows_near(candidates, time)[0] for time in SIGNALS[:3]]
    np.testing.assert_array_equal(candidates["single_detector"][rows], [0, 1, 0])


def test_a_checkpoint_tells_a_population_from_injections(network):
    signals = network.folder / "either.csv"
    signals.write_text(HEADER + signal_row(START + 15, distance=2000))
    options = [*CHEAP, "--gps-end-time", START + 20, "--checkpoint-dir", network.folder / "either"]
    network.detect("x.hdf", *options, "--population", signals)
    _, result = network.detect("x.hdf", *options, "--injection-file", signals, status=2)
    assert "--population" in result.stderr


def test_scaled_injections_count_at_the_distance_that_they_were_given(network):
    results = []
    for factor in 1, 4:
        campaign = network.folder / "scaled.csv"
        rows = [signal_row(START + 5 + 2 * i, distance=(800 + 400 * i) / factor) for i in range(24)]
        campaign.write_text(HEADER + "".join(rows))
        options = ["--injection-file", campaign, "--injection-scale-factor", factor, *CHEAP]
        output, _ = network.detect("x.hdf", *options, "--gps-end-time", START + 70)
        reach = read(output, "sensitivity")["distance_mpc"]
        results.append([read(output, "injections")["distance"], reach])
    for plain, scaled in zip(*results, strict=True):
        assert len(plain) > 0
        np.testing.assert_allclose(scaled, plain)


@pytest.mark.parametrize("placed", [False, True])
def test_a_detector_may_cover_only_part_of_the_span_asked_for(network, tmp_path, placed):
    layout = ["--gps-start-time", START + 40, "--duration", 40, "--sample-rate", 1024]
    run("simulate", "--detectors", "L1", "--output-dir", tmp_path, *layout)
    ranges = "--min-mass1 30 --max-mass1 35 --min-mass2 30 --max-mass2 35".split()
    inputs = ["--strain-files", network.strain["H1"], *tmp_path.glob("*.hdf5")]
    inputs += ranges if placed else ["--bank-file", network.bank]
    span = ["--gps-start-time", START + 10, "--gps-end-time", START + 100]
    run("detect", *inputs, *span, *CHEAP, "--device", DEVICE, "--output", tmp_path / "part.hdf")
    searched = read(tmp_path / "part.hdf", "searched")
    for name, times in ("H1", (11, 99)), ("L1", (42, 78)):
        assert (
            *searched[f"{name}/start_time"] - START,
            *searched[f"{name}/end_time"] - START,
        ) == times


def test_a_detector_with_nothing_to_search_is_left_out(network):
    segments = network.folder / "elsewhere.txt"
    segments.write_text(f"{START + 900} {START + 1000}\n")
    options = [*CHEAP, "--gps-end-time", START + 40, "--segment-file"]
    three = {"detectors": ("H1", "L1", "V1"), "ranks": 2}
    output, result = network.detect("x.hdf", *options, f"H1:{segments}", **three)
    assert result.stderr.count("H1 is not searched") == 1
    candidates = read(output)
    assert "H1/snr" not in candidates and list(rows_near(candidates, SIGNALS[0])) == [0]
    assert "nothing is left" in network.detect("x.hdf", *options, segments, status=2)[1].stderr


def test_a_veto_without_a_header_keeps_to_its_detector(network):
    vetoes = network.folder / "bare.txt"
    vetoes.write_text(f"{START + 10} {START + 30} L1\n{START + 50} {START + 55} 5\n")
    notes = network.detect("x.hdf", "--veto-file", vetoes, "--dry-run")[1].stderr
    assert "vetoes 5 s of H1" in notes and "vetoes 25 s of L1" in notes


def test_the_chi_squared_can_be_turned_off(network):
    output, _ = network.detect("x.hdf", *CHEAP, "--gps-end-time", START + 40, "--chisq-bins", 0)
    candidates = read(output)
    assert list(rows_near(candidates, SIGNALS[0])) == [0] and np.isfinite(candidates["stat"]).all()
    assert np.isnan([candidates["H1/reduced_chisq"], candidates["L1/reduced_chisq"]]).all()


def test_options_to_keep_the_loudest_are_said_to_have_no_effect(network):
    options = ["--keep-loudest-interval", 1, "--keep-loudest-num", 5, "--dry-run"]
    assert "without effect: --keep-loudest-interval" in network.detect("x.hdf", *options)[1].stderr


@pytest.mark.parametrize("ranks", [None, 2])
def test_the_follow_up_shows_its_progress(network, ranks):
    notes = network.usual("x.hdf", ranks=ranks)[1].stderr
    assert notes.count("searched 100%") == notes.count("followed up 100%") == 1


def test_a_stop_in_the_follow_up_counts_its_units(network):
    inputs = ["--strain-files", *network.strain.values(), "--bank-file", network.bank]
    slow = "--device cpu --threads 1 --snr-threshold 4 --follow-up-rate 20 --segment-length 16"
    command = ["detect", *inputs, *slow.split(), "--checkpoint-dir", network.folder / "stopped"]
    command += ["--output", network.folder / "x.hdf"]
    with subprocess.Popen(command_line(*command), stderr=subprocess.PIPE, text=True) as process:
        assert any("followed up" in line for line in process.stderr)
        process.terminate()
        kept = re.search(r"with (\d+ of \d+) units of the follow-up", process.stderr.read())
    assert f"events: {kept[1]} units are finished" in run(*command).stderr


def test_a_value_for_a_detector_without_strain_is_warned_of(network):
    options = ["--psd-file", "V1:psd.txt", "--gating-file", "v1:gates.txt", "--dry-run"]
    options += ["--psd-model", "H1:aLIGOZeroDetHighPower"]
    notes = network.detect("x.hdf", *options, ranks=2)[1].stderr
    assert re.findall(r"--\S+ (\S+) is not used", notes) == ["v1:gates.txt", "V1:psd.txt"]


@pytest.mark.parametrize("placed", [False, True])
@pytest.mark.parametrize("case", ["a sliver", "only padding", "unlisted", "useful"])
def test_only_a_useful_detector_lowers_the_defaults(network, tmp_path, case, placed):
    start, seconds = {"a sliver": (40, 8), "only padding": (149, 20)}.get(case, (40, 20))
    layout = ["--gps-start-time", START + start, "--duration", seconds, "--sample-rate", 1024]
    run("simulate", "--detectors", "L1", "--output-dir", tmp_path, *layout)
    ranges = "--min-mass1 30 --max-mass1 35 --min-mass2 30 --max-mass2 35".split()
    options = ["--strain-files", network.strain["H1"], *tmp_path.glob("*.hdf5")]
    options += ranges if placed else ["--bank-file", network.bank]
    options += ["--gps-end-time", START + 150, "--device", DEVICE, "--dry-run"]
    if case == "unlisted":
        (tmp_path / "segments.txt").write_text(f"{START + 900} {START + 1000}\n")
        options += ["--segment-file", f"L1:{tmp_path / 'segments.txt'}"]
    notes = run("detect", *options, ranks=2 if case == "only padding" else None).stderr
    useful = case == "useful"
    assert notes.count("L1 is not searched") == (not useful)
    assert f"--psd-segment-length {2 if useful else 4}" in notes
    assert ("--psdvar-segment" in notes) != useful


def test_a_sliver_sets_the_defaults_if_nothing_else_is_usable(network, tmp_path):
    for name, seconds in ("H1", 600), ("L1", 12):
        layout = ["--gps-start-time", START, "--duration", seconds, "--sample-rate", 1024]
        run("simulate", "--detectors", name, "--output-dir", tmp_path, *layout)
    options = ["--strain-files", *tmp_path.glob("*.hdf5"), "--bank-file", network.bank]
    options += ["--device", DEVICE, "--dry-run", "--segment-file", f"H1:{tmp_path / 'good.txt'}"]
    for start, searched in (100, "H1"), (400, "H1"), (900, "L1"):
        (tmp_path / "good.txt").write_text(f"{START + start} {START + 1000}\n")
        assert re.findall(r"s by (.*)", run("detect", *options).stdout) == [f"{searched} alone"]


@pytest.mark.parametrize(
    "slides, words", [(100, "above all the background"), (2000, "with under one false alarm a day")]
)
def test_injections_are_counted_at_a_rate_that_the_background_can_show(network, slides, words):
    campaign = network.folder / "counted.csv"
    rows = [signal_row(START + 15, distance=1000), signal_row(START + 35, distance=1e6)]
    campaign.write_text(HEADER + "".join(rows))
    options = ["--injection-file", campaign, *CHEAP, "--slides", slides]
    assert (
        f"2 in the time searched and 1 found {words}" in network.detect("x.hdf", *options)[1].stdout
    )


def test_a_signal_that_autogating_removes_is_warned_of(network, tmp_path):
    rows = [signal_row(START + 30.3, snr=600), signal_row(START + 45, snr=600, detector="H1")]
    (tmp_path / "loud.csv").write_text(HEADER + "".join(rows))
    layout = ["--gps-start-time", START, "--duration", 64, "--sample-rate", 1024]
    options = ["--output-dir", tmp_path, "--injection-file", tmp_path / "loud.csv", *layout]
    run("simulate", "--detectors", "H1", "L1", *options)
    command = ["detect", "--strain-files", *tmp_path.glob("*.hdf5"), "--bank-file", network.bank]
    command += [*CHEAP, "--device", DEVICE, "--output", tmp_path / "loud.hdf"]
    (time,) = re.findall(r"autogating removed GPS (.*) from", run(*command, ranks=2).stderr)
    assert abs(float(time) - START - 30.3) < 0.1
    assert "autogating removed" not in run(*command, "--autogating-threshold", 0).stderr
    assert list(rows_near(read(tmp_path / "loud.hdf"), START + 30.3)) == [0]


def test_no_trigger_gives_empty_columns(network):
    output, _ = network.detect("none.hdf", "--snr-threshold", 90, "--gps-end-time", START + 20)
    assert len(read(output)["p_astro"]) == 0


def test_refusals(network):
    missing = run("detect", status=2).stderr
    assert all(name in missing for name in ("--strain-files", "--bank-file", "--output"))
    missing = run("search", "--sample-rate", 2048, status=2).stderr
    for name in "output", "frame-files", "bank-file", "segment-length", "psd-segment-stride":
        assert f"--{name}" in missing
    population = network.folder / "population.csv"
    population.write_text("mass1,mass2\n30,20\n30,-2\n")
    message = network.detect("x.hdf", "--population", population, status=2)[1].stderr
    assert "population.csv" in message and "mass2" in message
    twice = ["--psd-model", "H1:aLIGOZeroDetHighPower", "H1:aLIGOZeroDetHighPower"]
    assert "two values for H1" in network.detect("x.hdf", *twice, status=2)[1].stderr


@pytest.mark.skipif(not os.environ.get("CHIRPSIEVE_TEST_FULL"), reason="takes a minute")
def test_real_events_come_first_with_default_options(reference, tmp_path):
    first = 0
    with open(reference / "events" / "times.csv") as file:
        for event in csv.DictReader(file):
            strain = reference.glob(f"events/{event['event']}-*")
            inputs = ["--strain-files", *strain, "--bank-file", reference / "banks" / "heavy.hdf"]
            run("detect", *inputs, "--device", DEVICE, "--output", tmp_path / "event.hdf")
            first += abs(read(tmp_path / "event.hdf")["time"][0] - float(event["gps_time"])) < 0.2
    assert first >= 13
