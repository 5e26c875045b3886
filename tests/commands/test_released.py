"""What each release stored, and the flags that it took, keep working.

The first release's samples lie in `released/29a5e31`, beside the reference folder.
"""

import json
import os
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT, run
from search_files import finished_units, read_triggers

needs_gnuplot = pytest.mark.skipif(
    not shutil.which("gnuplot") and not os.environ.get("CI"), reason="gnuplot is not installed"
)


@pytest.fixture(scope="module")
def samples(reference):
    folder = reference.parent / "released" / "29a5e31"
    if not folder.is_dir():
        assert not os.environ.get("CI"), f"CI needs the released files in {folder}"
        pytest.skip(f"the released files are absent from {folder}")
    return folder


def fields_of(path):
    """Each dataset with its type, and each attribute."""
    fields = set()

    def note(name, item):
        fields.update(f"{name}@{attribute}" for attribute in item.attrs)
        if isinstance(item, h5py.Dataset):
            fields.add(f"{name}: {item.dtype}, {item.ndim} dimensions")

    with h5py.File(path) as file:
        file.visititems(note)
    return fields


def assert_same_fields_and_defaults(ours, released, but):
    assert fields_of(released) - fields_of(ours) == set()
    with h5py.File(ours) as new, h5py.File(released) as old:
        for name, value in old["provenance/options"].attrs.items():
            assert name in but or new["provenance/options"].attrs[name] == value, name


def test_triggers_give_the_same_candidates(samples, tmp_path):
    ours, released = tmp_path / "candidates.hdf", samples / "candidates.hdf"
    run("coinc", samples / "H1.hdf", samples / "L1.hdf", "--output", ours)
    assert_same_fields_and_defaults(ours, released, but={"TRIGGERS", "output"})
    with h5py.File(ours) as new, h5py.File(released) as old:
        assert new["candidates/stat"][0] == pytest.approx(23.86, abs=0.005)
        for name in ("time", "template_hash", "ifar_years", "H1/snr", "L1/end_time"):
            np.testing.assert_array_equal(new["candidates"][name], old["candidates"][name], name)
        assert new["background"].attrs["slides"] == old["background"].attrs["slides"]


@needs_gnuplot
def test_triggers_and_candidates_are_reported(samples, tmp_path):
    files = [samples / name for name in ("H1.hdf", "L1.hdf", "candidates.hdf")]
    result = run("report", *files, "--output", tmp_path / "report.html")
    assert "warning" not in result.stderr
    page = (tmp_path / "report.html").read_text()
    assert "23.86" in page and "1126259462.428" in page
    for count in (2291, 1045):
        assert str(count) in page.replace(",", "")


def search_with(options_file, folder, reference, journal=None):
    """The output and the log of a search, which goes on from a copy of the journal."""
    checkpoint, output = folder / "checkpoint", folder / "triggers.hdf"
    checkpoint.mkdir(parents=True)
    if journal:
        shutil.copyfile(journal, checkpoint / journal.name)
    options = options_file.read_text().split()
    options += ["--checkpoint-dir", checkpoint, "--output", output, "--threads", 1]
    return output, run("search", *options, cwd=reference).stderr


@pytest.fixture(scope="module")
def resumed(samples, reference, tmp_path_factory):
    journal, folder = samples / "checkpoint/units.journal", tmp_path_factory.mktemp("resumed")
    return search_with(samples / "search-options.txt", folder, reference, journal)


def test_a_checkpoint_keeps_its_finished_units(resumed):
    assert finished_units(resumed[1]) == (62, 132)


def test_a_resumed_search_matches_the_undisturbed_one(samples, resumed):
    assert_same_but_for_the_screen(resumed[0], samples / "whole.hdf")


def test_a_checkpoint_of_version_2_resumes(reference, tmp_path):
    sample = ROOT / "tests/released/checkpoint-2"
    options, journal = sample / "search-options.txt", sample / "units.journal"
    output, log = search_with(options, tmp_path / "resumed", reference, journal)
    assert finished_units(log) == (8, 9)
    assert read_triggers(output)["snr"].size > 300
    assert_same_but_for_the_screen(output, search_with(options, tmp_path / "whole", reference)[0])


def assert_same_but_for_the_screen(resumed, undisturbed):
    ours, whole = read_triggers(resumed), read_triggers(undisturbed)
    new, old = (
        {
            key: row
            for row, key in enumerate(zip(each["template_hash"], each["end_time"], strict=True))
        }
        for each in (ours, whole)
    )
    assert len(new) == ours["snr"].size, "a trigger appears twice"
    # Another screen drops other noise triggers, a few in a thousand and all near the threshold.
    for triggers, rows, others in ((ours, new, old), (whole, old, new)):
        alone = triggers["snr"][[rows[key] for key in rows.keys() - others.keys()]]
        assert alone.size <= 0.01 * len(old) and np.all(alone < 6.5)
    shared = sorted(new.keys() & old.keys())
    for column in ("snr", "sigmasq", "template_duration", "chisq_dof"):
        np.testing.assert_allclose(
            ours[column][[new[key] for key in shared]],
            whole[column][[old[key] for key in shared]],
            rtol=1e-4,
            err_msg=column,
        )


def test_a_search_writes_the_same_fields(samples, resumed):
    released = samples / "whole.hdf"
    assert_same_fields_and_defaults(resumed[0], released, but={"output", "checkpoint-dir"})
    with h5py.File(resumed[0]) as new, h5py.File(released) as old:
        assert set(old["timing/stage"]) <= set(new["timing/stage"])


def test_every_flag_is_still_accepted(samples):
    """Names are looked up in order, before any value is judged, so the last must be to blame."""
    for command, flags in json.loads((samples / "flags.json").read_text()).items():
        words = [f"{flag}=1" for flag in flags]
        error = run(*command.split(), *words, "--no-such-flag", status=2).stderr
        assert "unknown option --no-such-flag" in error, command
