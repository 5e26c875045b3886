"""Frames as LAL writes them: at odd times, partly filled, empty, and with a bare channel."""

import lal
import lalframe
import numpy as np
import pytest

from tests.commands.strain_files import RATE, START, Search, noise, write_gwosc

STRAIN = noise(60)
KINDS = {"Proc": np.float64, "Adc": np.float32, "Sim": np.float64}


def write_frames(path, frames, origin=START, channel="H1:STRAIN", kind="Proc"):
    """Each frame is its start and end, then those of its samples if it has any, in seconds."""
    file = lalframe.FrameUFrFileOpen(str(path), "w")
    for number, (start, end, *held) in enumerate(frames):
        frame = lalframe.FrameNew(lal.LIGOTimeGPS(origin) + start, end - start, "t", 1, number, 0)
        if held:
            samples = STRAIN[int(held[0] * RATE) : int(held[1] * RATE)].astype(KINDS[kind])
            real = f"REAL{samples.itemsize}TimeSeries"
            epoch = lal.LIGOTimeGPS(origin) + held[0]
            create = getattr(lal, "Create" + real)
            series = create(channel, epoch, 0, 1 / RATE, lal.StrainUnit, len(samples))
            series.data.data = samples
            getattr(lalframe, f"FrameAdd{real}{kind}Data")(frame, series)
        lalframe.FrameUFrameHWrite(file, frame)
    del file  # closing writes the table of contents
    return path


@pytest.fixture
def search(tmp_path):
    search = Search(tmp_path)
    if "install libframel" in search.refusal([write_frames(tmp_path / "empty.gwf", [(0, 1)])]):
        pytest.skip("this build has no libframel")
    return search


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return Search(folder).triggers([write_gwosc(folder / "whole.h5", STRAIN)])


@pytest.mark.parametrize("origin", [START, -20, -64])
@pytest.mark.parametrize(
    "files",
    [
        [[(0, 20.25, 0, 20.25), (20.25, 20.75, 20.25, 20.75)], [(20.75, 60, 20.75, 60)]],
        [[(-8, 0), (0, 32, 0, 25.5)], [(16, 48, 25.5, 48), (48, 80, 48, 60), (80, 90)], [(90, 99)]],
        [[(-4, 30, 0, 30), (30, 40, 30, 60)]],
    ],
    ids=["fractions", "empty and partly filled", "overfilled"],
)
def test_frames_are_read_whole(tmp_path, search, expected, files, origin):
    paths = [write_frames(tmp_path / f"{i}.gwf", frames, origin) for i, frames in enumerate(files)]
    assert np.array_equal(search.triggers(paths) + [START - origin, 0], expected)
    assert "left out" not in search.log


def test_what_frames_lack_is_left_out(tmp_path, search):
    path = write_frames(tmp_path / "a.gwf", [(0, 26, 0, 25.5), (26, 28), (28, 60, 29.25, 60)])
    search.triggers([path])
    assert f"{START + 25} to {START + 30} (5 s): no file holds it" in search.log
    assert "holds no samples" in search.refusal([write_frames(path, [(0, 60)])])


@pytest.mark.parametrize("kind", KINDS)
def test_a_channel_without_a_detector(tmp_path, search, expected, kind):
    path = write_frames(tmp_path / "open.gwf", [(0, 60, 0, 60)], channel="Strain", kind=kind)
    assert np.array_equal(search.triggers([path], "--channel-name", "H1:Strain"), expected)
    assert "--channel-name like H1:Strain" in search.refusal([path])
    assert np.array_equal(search.triggers([path.rename(tmp_path / "H-H1_T-0-60.gwf")]), expected)


def named_frames(folder, start, end, held=None):
    """Under the conventional name for those seconds."""
    first, last = held or (start, end)
    path = folder / f"H-H1_TEST-{START + start}-{end - start}.gwf"
    middle = (first + last) / 2
    return write_frames(path, [(first, middle, first, middle), (middle, last, middle, last)])


SPAN = ["--gps-start-time", START + 14, "--gps-end-time", START + 46]


@pytest.mark.parametrize("ranks", [None, 3])
def test_frames_outside_the_span_are_not_opened(tmp_path, search, ranks):
    paths = [named_frames(tmp_path, start, start + 10) for start in range(0, 60, 10)]
    whole = search.triggers([write_gwosc(tmp_path / "whole.h5", STRAIN)], *SPAN)
    for path in paths[0], paths[-1]:
        path.write_bytes(path.read_bytes()[:5000])
    assert np.array_equal(search.triggers(paths, *SPAN, ranks=ranks), whole)
    search.run(paths, [], status=2, ranks=ranks)
    assert search.log.count("is cut short or damaged") == 1 and paths[0].name in search.log


def test_a_span_may_start_in_a_gap_after_frames_that_are_not_opened(tmp_path, search):
    paths = [named_frames(tmp_path, 0, 10), named_frames(tmp_path, 16, 60)]
    search.triggers(paths, *SPAN)
    assert "no file holds it" in search.log


def test_names_that_prove_wrong_are_not_believed(tmp_path, search):
    paths = [named_frames(tmp_path, 20, 50, (0, 30)), named_frames(tmp_path, 50, 80, (30, 60))]
    search.triggers(paths, *SPAN)
    assert "left out" not in search.log
