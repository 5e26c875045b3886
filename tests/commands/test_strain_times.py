"""Strain that joins in mid-second, lies before GPS 0, or comes as text or through a cache."""

import gzip

import h5py
import numpy as np
import pytest
from strain_files import RATE, START, Search, noise, write_gwosc, write_gwpy

STRAIN = noise(60)
HEADER = f"""# Gravitational wave strain for GW150914_R1 for H1 (see http://losc.ligo.org)
# This file has {RATE} samples per second
# starting GPS {START} duration 60
"""


@pytest.fixture
def search(tmp_path):
    return Search(tmp_path)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return Search(folder).triggers([write_gwosc(folder / "whole.h5", STRAIN)])


def piece(folder, first, end, shift=0, **options):
    path = folder / f"{first}-{end}.h5"
    return write_gwosc(path, STRAIN[first:end], first / RATE + shift, **options)


def test_files_that_join_in_mid_second_lose_nothing(tmp_path, search, expected):
    cuts = [0, 20 * RATE + 128, 20 * RATE + 129, 20 * RATE + 129, 21 * RATE + 7, 41 * RATE - 1]
    files = [piece(tmp_path, *ends) for ends in zip(cuts, cuts[1:], strict=False)]
    files.append(piece(tmp_path, 41 * RATE - 100, 60 * RATE, mask=np.full(20, 7)))
    assert np.array_equal(search.triggers(files[::-1], ranks=2), expected)
    assert "left out" not in search.log
    assert len(search.column("provenance/inputs/path")) == len(files)  # the bank; no empty file


def test_a_join_needs_every_sample_and_both_files_flags(tmp_path, search):
    cut = 30 * RATE + 200
    search.triggers([piece(tmp_path, 0, cut), piece(tmp_path, cut + 1, 60 * RATE)])
    assert (30, 31) in search.spans("skipped")
    flagged = piece(tmp_path, cut, 60 * RATE, mask=[0] + [7] * 29)
    search.triggers([piece(tmp_path, 0, cut, mask=[7] * 30), flagged])
    assert f"{START + 30} to {START + 31} (1 s): the quality mask" in search.log


def test_samples_between_the_seconds_are_moved_with_a_warning(tmp_path, search, expected):
    files = [piece(tmp_path, *ends, shift=0.3 / RATE) for ends in ((0, 9999), (9999, 60 * RATE))]
    assert np.array_equal(search.triggers(files), expected)
    assert "moved by -0.586 ms" in search.log


def test_negative_times_only_shift_the_triggers(tmp_path, search):
    def triggers(origin):
        cut = 7 * RATE + 300
        files = [piece(tmp_path, *ends, origin - START) for ends in ((0, cut), (cut, 60 * RATE))]
        gates, segments, cache = (tmp_path / name for name in ("gates", "segments", "files.lcf"))
        gates.write_text(f"{origin + 20.3} 0.1 0.1\n")
        segments.write_text(f"{origin + 0.5} {origin + 59}\n")
        cache.write_text("".join(f"H T {origin} 60 {path}\n" for path in files))
        options = ["--gating-file", gates, "--segment-file", segments, "--chunk-length", 30]
        options += ["--gps-start-time", origin + 3, "--trig-end-time", origin + 40]
        options += "--keep-loudest-interval 3 --keep-loudest-num 1 --chisq-bins 4".split()
        search.run([cache], options)
        return np.c_[search.column("H1/end_time") - origin, search.column("H1/snr")]

    usual = triggers(START)
    assert len(usual) > 3
    for origin in (-40, -3, -1000):  # the first two put an option at GPS 0
        np.testing.assert_allclose(triggers(origin), usual, rtol=1e-5)


def test_gwosc_text_is_the_same_strain(tmp_path, search, expected):
    text = HEADER + "".join(f"{sample:.17e}\n" for sample in STRAIN)
    plain, packed = tmp_path / "strain.txt", tmp_path / "strain.txt.gz"
    plain.write_text("\ufeff" + text.replace("\n", "\r\n") + "\r\n")
    packed.write_bytes(gzip.compress(text.encode(), 1))
    assert np.array_equal(search.triggers([plain]), expected)
    assert np.array_equal(search.triggers([packed], "--channel-name", "H1:GWOSC-4KHZ"), expected)
    assert "one detector" in search.refusal([packed], "--channel-name", "L1:STRAIN")
    packed.write_bytes(packed.read_bytes()[:-9000])
    assert "strain.txt.gz" in search.refusal([packed])
    for spoilt, words in [
        (text[: text.index("\n", 9000) + 1], f"its header promises {60 * RATE}"),
        (text + "1e-21\n", "has more than"),
        (HEADER + "0 1e-21\n", "line 4"),
        (text.replace("# starting", "# from"), "header needs both"),
        (text.replace("duration 60", "duration 1e7"), "the limit for text"),
    ]:
        plain.write_text(spoilt)
        assert words in search.refusal([plain])


def test_every_form_of_url_in_a_cache(tmp_path, search, expected):
    folder = tmp_path / "my strain"
    folder.mkdir()
    (tmp_path / "plain").symlink_to(folder)
    forms = ["file://localhost{}", "file://{}", "file:{}", "FILE://node7{}", "{}", "//host{}"]
    forms += ["gsiftp://host:2811{}", "file://localhost{}?version=2"]
    paths = [piece(folder, 5 * i * RATE, 5 * (i + 1) * RATE).name for i in range(12)]
    urls = [form.format(tmp_path / "plain" / paths.pop()) for form in forms]
    urls += [f"file://{tmp_path}/my%20strain/{paths.pop()}", f"plain/{paths.pop()}"]
    urls += [f"osdf:///absent/{paths[0]}", *(f"file:{tmp_path}/plain/{path}" for path in paths)]
    cache = tmp_path / "files.lcf.gz"
    cache.write_bytes(gzip.compress("".join(f"H T - - {url}\n" for url in urls).encode()))
    assert np.array_equal(search.triggers([cache]), expected)
    cache.write_text("H T - - osdf:///absent/a.gwf\n")
    assert "osdf:///absent/a.gwf is not a local file" in search.refusal([cache])


def test_a_channel_without_a_detector(tmp_path, search, expected):
    path = write_gwpy(tmp_path / "open.h5", {"Strain": STRAIN, "Other": STRAIN[::-1]})
    assert np.array_equal(search.triggers([path], "--channel-name", "H1:Strain"), expected)
    assert "names no detector" in search.refusal([path], "--channel-name", "Strain")
    path = path.rename(tmp_path / "H-H1_OPEN_V1-0-60.h5")
    assert np.array_equal(search.triggers([path], "--channel-name", "Strain"), expected)


def test_stretches_under_their_detector_and_start(tmp_path, search, expected):
    path = tmp_path / "challenge.hdf"
    with h5py.File(path, "w") as file:
        for detector, samples in (("H1", STRAIN), ("L1", STRAIN[::-1])):
            for start in (0, 30):
                part = samples[start * RATE : (start + 30) * RATE]
                series = file.create_dataset(f"{detector}/{START + start}", data=part)
                series.attrs.update(start_time=START + start, delta_t=1 / RATE)
    assert np.array_equal(search.triggers([path], "--channel-name", "H1:STRAIN"), expected)
    assert "L1:STRAIN" in search.refusal([path])
