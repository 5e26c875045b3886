"""Strain as users have it: split, overlapping, with gaps and bad seconds, and in other layouts."""

import h5py
import numpy as np
import pytest
from strain_files import RATE, START, Search, noise, write_gwosc, write_gwpy

STRAIN = noise(120)


@pytest.fixture
def search(tmp_path):
    return Search(tmp_path)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return Search(folder).triggers([write_gwosc(folder / "whole.h5", STRAIN)])


def part(folder, start, end, samples=STRAIN, **options):
    path = folder / f"{start}-{end}.h5"
    return write_gwosc(path, samples[start * RATE : end * RATE], start, **options)


def test_files_in_any_order_and_storage_with_overlaps(tmp_path, search, expected):
    spoilt = STRAIN.copy()
    spoilt[45 * RATE + 7] = np.nan  # another file holds this second whole
    files = [
        part(tmp_path, 90, 120, dtype="f4", compression="gzip", shuffle=True),
        part(tmp_path, 0, 50, spoilt, compression="gzip", chunks=(1000,)),
        part(tmp_path, 40, 90, dtype=">f8"),
        part(tmp_path, 60, 70),
    ]
    assert np.array_equal(search.triggers([*files, files[0]]), expected)
    assert "left out" not in search.log


def test_strain_behind_a_user_block_or_a_link(tmp_path, search, expected):
    with (
        h5py.File(part(tmp_path, 0, 120)) as source,
        h5py.File(tmp_path / "block.h5", "w", userblock_size=512) as block,
        h5py.File(tmp_path / "link.h5", "w") as link,
    ):
        source.copy("strain", block)
        link["strain/Strain"] = h5py.ExternalLink(source.filename, "strain/Strain")
    for name in ("block.h5", "link.h5"):
        found = search.triggers([tmp_path / name], "--channel-name", "H1:STRAIN")
        assert np.array_equal(found, expected)


def test_gwpy_layout_with_two_channels_and_a_fractional_start(tmp_path, search, expected):
    samples = np.r_[np.ones(RATE // 4), STRAIN, np.ones(9)]
    channels = {"data/H1:GDS-CALIB_STRAIN": samples, "L1:GDS-CALIB_STRAIN": samples[::-1]}
    files = [write_gwpy(tmp_path / "gwpy.h5", channels, start=-0.25)]
    assert np.array_equal(search.triggers(files, "--channel-name", "H1:GDS-CALIB_STRAIN"), expected)
    assert "L1:GDS-CALIB_STRAIN" in search.refusal(files)
    assert "not H1:STRAIN" in search.refusal(files, "--channel-name", "H1:STRAIN")


def test_a_cache_lists_files_and_only_those_in_the_span_are_opened(tmp_path, search, expected):
    cache = tmp_path / "files.lcf"
    cache.write_text(
        f"H H1_TEST {START + 60} 60 file://localhost{part(tmp_path, 60, 120)}\n"
        f"H H1_TEST {START} 60 file://{part(tmp_path, 0, 60)}\n"
        f"H H1_TEST {START + 500} 60 file:///absent.gwf\n"
        f"L L1_TEST - - /absent/sieved.gwf\n"
    )
    options = ["--frame-cache", cache, "--frame-sieve", "[.]h5$|absent[.]"]
    assert np.array_equal(search.triggers([], *options, "--gps-end-time", START + 118), expected)
    assert "/absent.gwf" in search.refusal([], *options)


def test_16_khz_strain_gives_the_same_signal(tmp_path, search):
    fast = np.fft.irfft(np.fft.rfft(STRAIN), 32 * len(STRAIN)) * 32
    slow = search.triggers([part(tmp_path, 0, 120)], "--psd-model", "KAGRA", "--snr-threshold", 40)
    path = write_gwosc(tmp_path / "fast.h5", np.roll(fast, 1), rate=32 * RATE)
    found = search.triggers([path], "--psd-model", "KAGRA", "--snr-threshold", 40)
    loudest, partner = slow[slow[:, 1].argmax()], found[found[:, 1].argmax()]
    assert partner[0] == loudest[0]
    assert partner[1] == pytest.approx(loudest[1], rel=0.02)


def spoil(kind, folder):
    """Files and options in which seconds 50 to 70 cannot be used."""
    samples, mask = STRAIN.copy(), np.full(120, 7)
    if kind == "gap":
        return [part(folder, 0, 50), part(folder, 70, 120)], []
    options = []
    if kind in ("nan", "zero"):
        samples[50 * RATE : 70 * RATE] = np.nan if kind == "nan" else 0
    elif kind == "flag":
        mask[50:70] = 6
    elif kind == "veto":
        mask[50:70], options = 3, ["--quality-flags", "data,cbc_cat2"]
    else:
        listed = [(69.5, 100.5), (-30, 50), (100.5, 400)]
        np.savetxt(folder / "segments.txt", START + np.array(listed))
        options = ["--segment-file", folder / "segments.txt"]
    return [part(folder, 0, 120, samples, mask=mask)], options


@pytest.mark.parametrize(
    "kind, reason",
    [
        ("gap", "no file"),
        ("nan", "NaN"),
        ("zero", "constant"),
        ("flag", "quality mask"),
        ("veto", "quality mask"),
        ("list", "--segment-file"),
    ],
)
def test_good_stretches_are_searched_and_the_rest_is_explained(tmp_path, search, kind, reason):
    files, options = spoil(kind, tmp_path)
    found = search.triggers(files, *options)
    assert search.spans("H1/search") == [(6, 46), (76, 116)]
    assert search.spans("skipped") == [(46, 50), (50, 70), (70, 76)]
    (line,) = [line for line in search.log.splitlines() if f"{START + 50} to {START + 70}" in line]
    assert reason in line
    assert np.array_equal(found[found[:, 0] > 60], search.triggers([part(tmp_path, 70, 120)]))


def test_ranks_share_the_search_for_bad_samples(tmp_path, search):
    samples = STRAIN.copy()
    samples[[10 * RATE + 5, 80 * RATE + 300]] = np.inf, np.nan
    files = [part(tmp_path, start, start + 40, samples) for start in (0, 40, 80)]
    alone = search.triggers(files)
    assert search.spans("H1/search") == [(17, 76), (87, 116)]
    assert "too short" in search.log
    assert np.array_equal(search.triggers(files, ranks=2), alone)


def test_chunks_lose_nothing_and_repeat_nothing(tmp_path, search):
    samples = STRAIN.copy()
    samples[np.arange(12, 110, 7) * RATE] = 2e-19
    files = [part(tmp_path, 0, 120, samples)]
    options = "--psd-model KAGRA --autogating-threshold 20 --autogating-pad 1".split()
    whole = search.triggers(files, *options)
    gates = search.column("H1/gating/auto/time")
    assert list(gates - START) == list(range(12, 110, 7))
    chunked = search.triggers(files, *options, "--chunk-length", 40)
    assert search.spans("H1/search") == [(6, 116)]
    assert np.array_equal(search.column("H1/gating/auto/time"), gates)
    np.testing.assert_allclose(chunked, whole, rtol=1e-4)


@pytest.mark.parametrize(
    "samples, words",
    [
        (np.zeros(60 * RATE), "all zero or constant"),
        (np.full(60 * RATE, 1e-20), "all zero or constant"),
        (np.full(60 * RATE, np.nan), "NaN"),
        (noise(18), "has 14 s after --pad-data 2, but --segment-length needs 16 s"),
        (noise(3), "--pad-data 2 at each end leaves nothing"),
        (noise(60) * 1e21, "--normalize-strain"),
        (noise(60) * 1e-30, "holds no usable noise"),
        (np.zeros(0), "not one whole second"),
        (np.ones((60, RATE)), "one column of real numbers"),
    ],
)
def test_unusable_strain_is_refused(tmp_path, search, samples, words):
    assert words in search.refusal([write_gwosc(tmp_path / "bad.h5", samples)])
    assert not search.output.exists()


@pytest.mark.parametrize(
    "options, words",
    [
        ("--segment-start-pad 14", "make the segment longer than 16 s"),
        ("--channel-name L1:STRAIN", "one run searches one detector"),
        ("--sample-rate 384", "not a whole multiple"),
        (f"--gps-start-time {START}", f"can reach from {START + 2} to {START + 118}"),
        (f"--trig-start-time {START + 3}", "--allow-zero-padding"),
        ("--psd-num-segments 200", "--psd-num-segments needs 201 s"),
        ("--chunk-length 10", "the 16 s that --segment-length needs"),
        ("--quality-flags CBC_CAT9", "DATA CBC_CAT1 CBC_CAT2"),
        ("--psdvar-segment 8", "--psdvar-short-segment"),
    ],
)
def test_options_that_do_not_fit_are_refused(tmp_path, search, options, words):
    files = [part(tmp_path, 0, 120, mask=np.full(120, 7))]
    assert words in search.refusal(files, *options.split())


def test_files_that_do_not_fit_together_are_refused(tmp_path, search):
    first = part(tmp_path, 0, 60)
    assert "one detector" in search.refusal([first, part(tmp_path, 60, 120, detector="L1")])
    assert "one rate" in search.refusal([first, part(tmp_path, 60, 120, rate=2 * RATE)])


def test_foreign_damaged_and_oversized_files_are_refused(tmp_path, search):
    path = tmp_path / "strain"
    path.write_text("1e-21\n2e-21\n")
    assert "neither HDF5 nor a .gwf" in search.refusal([path])
    path.write_bytes(b"IGWD\0" + bytes(100))
    log = search.refusal([path])
    assert "install libframel" in log or "cut short or damaged" in log
    with h5py.File(write_gwosc(path, STRAIN, compression="gzip"), "a") as file:
        file["strain/Strain"].id.write_direct_chunk((0,), b"not gzip")
    assert "damaged" in search.refusal([path])
    write_gwosc(path, None, shape=(10**12,), dtype="f8", chunks=(1024,))
    assert "the limit is a year" in search.refusal([path])
