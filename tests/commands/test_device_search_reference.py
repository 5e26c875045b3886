"""The reference command lines, against the triggers that pycbc_inspiral gave for them.

On the CPU, only every so many templates are searched, unless CHIRPSIEVE_TEST_FULL is set."""

import functools
import json
import os
import shlex

import h5py
import numpy as np
import pytest
from conftest import DEVICE, run
from search_files import read_triggers

# name: the step through the bank for a quick run, and the tolerance on SNR
CASES = {
    "triggers/H1-GW150914.hdf": (4, 1e-3),
    "triggers/L1-GW150914.hdf": (4, 1e-3),
    "triggers/H1-GW151226.hdf": (4, 1e-3),
    "triggers/L1-GW151226.hdf": (4, 1e-3),
    "simulated/H1-bns_subset.hdf": (8, 3e-3),
    "simulated/H1-bbh.hdf": (24, 1e-3),
}
MIXED = "simulated/H1-mixed.hdf"
ROUNDING = "--pycbc-rounding"
FULL = DEVICE == "gpu" or bool(os.environ.get("CHIRPSIEVE_TEST_FULL"))


def write_subset(source, step, path):
    with h5py.File(source) as bank, h5py.File(path, "w") as subset:
        subset.attrs.update(bank.attrs)
        for name, column in bank.items():
            subset.create_dataset(name, data=column[::step], dtype=column.dtype)
    return path


@pytest.fixture(scope="module")
def search(reference, tmp_path_factory):
    """Returns our triggers, and PyCBC's for the same templates."""
    command_lines = json.loads((reference / "cases.json").read_text())

    @functools.cache
    def search_once(case, *options):
        folder = tmp_path_factory.mktemp("case")
        words = shlex.split(command_lines[case])
        bank = words.index("--bank-file") + 1
        if not FULL and case != MIXED:
            words[bank] = write_subset(reference / words[bank], CASES[case][0], folder / "bank.hdf")
        output = folder / "triggers.hdf"
        run("search", *words, *options, "--device", DEVICE, "--output", output, cwd=reference)
        detector = case.split("/")[1][:2]
        theirs = read_triggers(reference / case, detector)
        with h5py.File(output) as ours, h5py.File(reference / case) as pycbc:
            for name in ("search/start_time", "search/end_time", "gating/auto/time"):
                expected = pycbc[detector].get(name, np.empty(0))[:]
                np.testing.assert_allclose(ours[detector][name][:], expected, rtol=0, atol=1e-3)
            searched = np.isin(theirs["template_hash"], ours["bank/template_hash"][:])
        return read_triggers(output, detector), select(theirs, searched)

    return search_once


def select(triggers, rows):
    return {name: column[rows] for name, column in triggers.items()}


def keys_of(triggers):
    samples = np.round(triggers["end_time"] * 2048).astype(np.int64)
    return np.rec.fromarrays([triggers["template_hash"], samples])


def pair(first, second):
    """The triggers of each that have the same template and sample in the other."""
    _, ours, theirs = np.intersect1d(keys_of(first), keys_of(second), return_indices=True)
    return select(first, ours), select(second, theirs)


def unpaired(first, second):
    return select(first, ~np.isin(keys_of(first), keys_of(second)))


def error(ours, theirs, column):
    return np.abs(ours[column] / theirs[column] - 1)


def phase_error(ours, theirs):
    return np.abs(np.angle(np.exp(1j * (ours["coa_phase"] - theirs["coa_phase"]))))


@pytest.mark.parametrize("case", CASES)
def test_direct_mode_gives_pycbcs_triggers(search, case):
    all_ours, all_theirs = search(case, ROUNDING, "--mode", "direct")
    assert all_ours.keys() == all_theirs.keys()
    assert all(all_ours[name].dtype == all_theirs[name].dtype for name in all_ours)
    ours, theirs = pair(all_ours, all_theirs)
    agreeing = np.sum(
        (error(ours, theirs, "snr") <= CASES[case][1])
        & (phase_error(ours, theirs) <= 0.02)
        & (error(ours, theirs, "chisq") <= 0.05)
    )
    print(f"{case}: {agreeing} agree, of {all_theirs['snr'].size} and our {all_ours['snr'].size}")
    assert agreeing >= 0.99 * all_theirs["snr"].size > 0
    assert agreeing >= 0.99 * all_ours["snr"].size
    assert np.median(error(ours, theirs, "chisq")) < 0.005
    assert error(ours, theirs, "sigmasq").max() < 2 * CASES[case][1]
    assert error(ours, theirs, "template_duration").max() < 1e-4
    np.testing.assert_array_equal(ours["chisq_dof"], theirs["chisq_dof"])


@pytest.mark.parametrize("case", [*CASES, MIXED])
def test_exact_sums_stay_close_to_pycbcs(search, case):
    all_ours, all_theirs = search(case, "--false-dismissal", "0")
    ours, theirs = pair(all_ours, all_theirs)
    computed = (theirs["chisq"] > 0) & (ours["chisq"] > 0)
    snr, chisq = (
        error(ours, theirs, "snr"),
        error(select(ours, computed), select(theirs, computed), "chisq"),
    )
    print(
        f"{case}: {snr.size} in common, of {all_theirs['snr'].size} and our {all_ours['snr'].size};"
        f" SNR within {snr.max():.1e}, chi-squared {np.median(chisq):.1e} to {chisq.max():.1e}"
    )
    assert snr.size >= 0.97 * max(all_theirs["snr"].size, all_ours["snr"].size)
    assert snr.max() <= 3e-3 and np.median(chisq) <= 0.02


def assert_same_numbers(hierarchical, direct):
    ours, theirs = pair(hierarchical, direct)
    assert error(ours, theirs, "snr").max() < 1e-4
    assert phase_error(ours, theirs).max() < 1e-3
    assert np.abs(ours["chisq"] - theirs["chisq"]).max() <= 1e-3 * theirs["chisq"].max()
    assert error(ours, theirs, "sigmasq").max() < 1e-5


def assert_only_ties(extra, others, threshold):
    """Rounding can put a trigger across the threshold, or a flat peak on the next sample."""
    for hash_, time, snr in zip(
        extra["template_hash"], extra["end_time"], extra["snr"], strict=True
    ):
        near = (others["template_hash"] == hash_) & (np.abs(others["end_time"] - time) <= 1)
        assert np.any(np.abs(np.append(others["snr"][near], threshold) / snr - 1) < 1e-5)


def threshold_of(reference, case):
    words = shlex.split(json.loads((reference / "cases.json").read_text())[case])
    return float(words[words.index("--snr-threshold") + 1])


@pytest.mark.parametrize("case", [*CASES, MIXED])
def test_without_a_gate_hierarchical_mode_equals_direct_mode(search, reference, case):
    direct, _ = search(case, ROUNDING, "--mode", "direct")
    ungated, _ = search(case, ROUNDING, "--false-dismissal", "0")
    assert_same_numbers(ungated, direct)
    assert_only_ties(unpaired(ungated, direct), direct, threshold_of(reference, case))
    assert_only_ties(unpaired(direct, ungated), ungated, threshold_of(reference, case))


@pytest.mark.parametrize("case", [*CASES, MIXED])
def test_the_gate_keeps_every_loud_signal(search, reference, case):
    direct, _ = search(case, ROUNDING, "--mode", "direct")
    gated, _ = search(case, ROUNDING)
    assert_same_numbers(gated, direct)
    lost = unpaired(direct, gated)
    loud = (lost["snr"] >= 6.5) & (lost["chisq"] / (2 * lost["chisq_dof"] - 2) < 2)
    assert_only_ties(select(lost, loud), gated, threshold_of(reference, case))


@pytest.mark.parametrize("options", [("--mode", "direct"), ()])
def test_a_production_command_line_gives_pycbcs_triggers_and_vetoes(search, options):
    all_ours, all_theirs = search(MIXED, ROUNDING, *options)
    assert all_ours.keys() == all_theirs.keys()
    ours, theirs = pair(all_ours, all_theirs)
    agreeing = np.sum(error(ours, theirs, "snr") <= 3e-3)
    print(f"{MIXED}: {agreeing} agree, of {all_theirs['snr'].size} and our {all_ours['snr'].size}")
    assert agreeing >= 0.98 * max(all_theirs["snr"].size, all_ours["snr"].size)
    for veto, absent in (("chisq", 0), ("sg_chisq", 1), ("psd_var_val", 0)):
        computed = theirs[veto] != absent
        errors = error(select(ours, computed), select(theirs, computed), veto)
        assert errors.size > 0 and np.mean(errors <= 0.05) >= 0.98, veto
    computed = theirs["chisq"] > 0
    np.testing.assert_array_equal(ours["chisq_dof"][computed], theirs["chisq_dof"][computed])


@pytest.mark.parametrize(
    ("detector", "time", "snr"),
    [("H1", 1126259462.42773, 19.458), ("L1", 1126259462.42090, 14.035)],
)
def test_two_ranks_find_gw150914_with_the_shipped_configuration(
    reference, tmp_path, request, detector, time, snr
):
    config = request.config.rootpath / "configs" / "gwosc-event.cfg"
    strain = reference / f"strain/{detector[0]}-{detector}_LOSC_4_V2-1126259446-32.hdf5"
    output = tmp_path / "triggers.hdf"
    inputs = ("--frame-files", strain, "--bank-file", reference / "banks/bbh.hdf")
    result = run("search", config, *inputs, "--device", DEVICE, "--output", output, ranks=2)
    triggers = read_triggers(output, detector)
    loudest = triggers["snr"].argmax()
    assert triggers["end_time"][loudest] == pytest.approx(time, abs=1e-5)
    assert triggers["snr"][loudest] == pytest.approx(snr, rel=1e-3)
    assert "1126259462.4" in result.stdout
