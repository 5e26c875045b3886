"""What each release stored, and the flags that it took, keep working.

The samples lie in `released/COMMIT`, beside the reference folder.
"""

import json
import os
import shutil

import h5py
import numpy as np
import pytest
from conftest import run
from search_files import finished_units, read_triggers

# The units that each one's checkpoint holds. Only the first stored more than that.
RELEASES = {"29a5e31": 62, "d663896": 110}

needs_gnuplot = pytest.mark.skipif(
    not shutil.which("gnuplot") and not os.environ.get("CI"), reason="gnuplot is not installed"
)


def stored_by(release, reference):
    folder = reference.parent / "released" / release
    if not folder.is_dir():
        assert not os.environ.get("CI"), f"CI needs the released files in {folder}"
        pytest.skip(f"the released files are absent from {folder}")
    return folder


@pytest.fixture(scope="module")
def samples(reference):
    return stored_by("29a5e31", reference)


@pytest.fixture(scope="module", params=RELEASES)
def stopped(request, reference):
    return stored_by(request.param, reference)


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


@pytest.fixture(scope="module")
def resumed(stopped, reference, tmp_path_factory):
    """The output and the log of the stopped search, taken to its end."""
    folder = tmp_path_factory.mktemp("resumed")
    (folder / "checkpoint").mkdir()
    for file in (stopped / "checkpoint").iterdir():
        shutil.copyfile(file, folder / "checkpoint" / file.name)
    options = (stopped / "search-options.txt").read_text().split()
    output = folder / "triggers.hdf"
    options += ["--checkpoint-dir", folder / "checkpoint", "--output", output, "--threads", 1]
    return output, run("search", *options, cwd=reference).stderr


def test_a_checkpoint_keeps_its_finished_units(stopped, resumed):
    assert finished_units(resumed[1]) == (RELEASES[stopped.name], 132)


def test_a_resumed_search_matches_the_undisturbed_one(stopped, resumed):
    ours, whole = read_triggers(resumed[0]), read_triggers(stopped / "whole.hdf")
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


def test_a_search_writes_the_same_fields(stopped, resumed):
    released = stopped / "whole.hdf"
    assert_same_fields_and_defaults(resumed[0], released, but={"output", "checkpoint-dir"})
    with h5py.File(resumed[0]) as new, h5py.File(released) as old:
        assert set(old["timing/stage"]) <= set(new["timing/stage"])


def test_every_flag_is_still_accepted(samples):
    """Names are looked up in order, before any value is judged, so the last must be to blame."""
    for command, flags in json.loads((samples / "flags.json").read_text()).items():
        words = [f"{flag}=1" for flag in flags]
        error = run(*command.split(), *words, "--no-such-flag", status=2).stderr
        assert "unknown option --no-such-flag" in error, command
