"""`chirpsieve filter` against numpy in double precision."""

import csv

import h5py
import numpy as np
import pytest
from conftest import run

TOLERANCE = 1e-5


def make_inputs(length, rows, templates, seed=1):
    random = np.random.default_rng(seed)
    data = random.normal(size=(rows, length)) + 1j * random.normal(size=(rows, length))
    bins = np.arange(length)
    amplitude = np.where(
        (bins >= length // 100) & (bins < length * 0.4), (bins + 1.0) ** (-7 / 6), 0
    )
    bank = amplitude * np.exp(2j * np.pi * random.random((templates, length)))
    return data, bank / np.linalg.norm(amplitude)


def inject(data, bank, row, template, lag, snr):
    length = data.shape[1]
    data[row] += snr * bank[template] * np.exp(-2j * np.pi * np.arange(length) * lag / length)


def exact_series(data, bank):
    data, bank = (each.astype(np.complex64).astype(complex) for each in (data, bank))
    return np.fft.ifft(data[:, None] * bank.conj(), norm="forward")


def exact_peaks(series, threshold, begin=0, end=None, bin_size=None):
    end = end or series.shape[2]
    places = []
    for row, template in np.ndindex(series.shape[:2]):
        for first in range(begin, end, bin_size or end):
            window = abs(series[row, template, first : min(end, first + (bin_size or end))])
            if window.max() >= threshold:
                places.append((row, template, first + window.argmax()))
    return places


@pytest.fixture
def job(tmp_path, device):
    def run_filter(data, bank, *options, dtype=np.complex64, status=0, **keywords):
        with h5py.File(tmp_path / "in.h5", "w") as file:
            file["data"], file["templates"] = data.astype(dtype), bank.astype(dtype)
        output = tmp_path / "out.h5"
        arguments = ["filter", tmp_path / "in.h5", output, "--device", device, *options]
        result = run(*arguments, status=status, **keywords)
        if status:
            assert result.stderr.count("chirpsieve: ") == 1
            assert [path.name for path in tmp_path.iterdir()] == ["in.h5"]
            return result.stderr
        with h5py.File(output) as file:
            if "series" in file:
                return file["series"][()]
            columns = [file["peaks"][name][()].tolist() for name in ("data", "template", "lag")]
            return list(zip(*columns, strict=True)), file["peaks/value"][()]

    return run_filter


def assert_peaks(found, series, expected):
    places, values = found
    assert places == expected
    for place, value in zip(places, values, strict=True):
        assert abs(value - series[place]) <= TOLERANCE * abs(series[place[:2]]).max()


@pytest.mark.parametrize("length", [256, 512, 2048, 4096, 8192, 1 << 15, 1 << 22])
def test_series_and_peaks_agree_with_double_precision(job, length):
    data, bank = make_inputs(length, *((3, 5) if length < 1 << 20 else (1, 1)))
    series = exact_series(data, bank)
    found = job(data, bank, "--mode", "full")
    assert found.dtype == np.complex64 and found.shape == series.shape
    assert np.all(abs(found - series).max(axis=2) <= TOLERANCE * abs(series).max(axis=2))
    found = job(data, bank, "--mode", "peak", "--snr-threshold", 0)
    assert_peaks(found, series, exact_peaks(series, 0))


def test_lag_window_and_bins(job):
    data, bank = make_inputs(4096, 2, 3)
    series = exact_series(data, bank)
    options = ["--lag-begin", 101, "--lag-end", 3000, "--bin-size", 333, "--snr-threshold", 2.5]
    assert_peaks(job(data, bank, *options), series, exact_peaks(series, 2.5, 101, 3000, 333))


@pytest.mark.parametrize("scale", [1, 1e6, 1e-6, 1e-22])
def test_hierarchical_mode_finds_signals_and_a_glitch_at_any_scale(job, scale):
    data, bank = make_inputs(4096, 9, 7)
    for row, (lag, snr) in enumerate([(0, 12), (4095, 12), (1000.4, 12), (77, 1e5)]):
        inject(data, bank, 2 * row, row, lag, snr)
    series = exact_series(data * scale, bank)
    expected = exact_peaks(series, 7 * scale)
    assert len(expected) == 3 + 7
    found = job(data * scale, bank, "--noise-sigma", scale, "--snr-threshold", 7)
    assert_peaks(found, series, expected)


@pytest.mark.parametrize("rows", [1, 7])
@pytest.mark.parametrize("mode", ["full", "hierarchical"])
def test_ranks_and_threads_change_nothing(job, mode, rows):
    data, bank = make_inputs(2048, rows, 11)
    for template in range(11):
        inject(data, bank, template % rows, template, 100.3 * template, 5.5)
    alone = job(data, bank, "--mode", mode, "--threads", 2)
    assert len(alone[0]) > 1
    np.testing.assert_equal(job(data, bank, "--mode", mode, ranks=2 if rows == 1 else 3), alone)


def test_a_job_larger_than_memory_streams(job):
    data, bank = make_inputs(1024, 3, 1500)
    options = ["--mode", "peak", "--snr-threshold", 4.2, "--memory-limit", "8M", "--threads", 1]
    series = exact_series(data, bank)
    assert_peaks(job(data, bank, *options), series, exact_peaks(series, 4.2))
    found = job(data, bank, "--mode", "full", *options[4:])
    assert abs(found - series).max() <= TOLERANCE * 3


def test_csv_timing_and_provenance(job, tmp_path):
    data, bank = make_inputs(256, 4, 3)
    files = ["--csv", tmp_path / "peaks.csv", "--timing-csv", tmp_path / "timing.csv"]
    places, values = job(2 * data, bank, "--snr-threshold", 0, "--noise-sigma", 2, *files, ranks=2)
    table = np.genfromtxt(tmp_path / "peaks.csv", delimiter=",", names=True)
    assert table[["data", "template", "lag"]].tolist() == places
    np.testing.assert_array_equal((table["real"] + 1j * table["imag"]).astype(values.dtype), values)
    np.testing.assert_allclose(table["snr"], abs(values) / 2, rtol=1e-6)
    timing = list(csv.DictReader((tmp_path / "timing.csv").read_text().splitlines()))
    refined = {row["rank"]: int(row["items"]) for row in timing if row["stage"] == "refine"}
    assert refined == {"0": 6, "1": 6}
    with h5py.File(tmp_path / "out.h5") as file:
        assert len(file["timing/ms"]) == len(timing)
        assert file["provenance/options"].attrs["noise-sigma"] == "2"


@pytest.mark.parametrize("rows, templates", [(2, 2), (0, 2), (2, 0)])
def test_no_peaks_gives_empty_columns(job, rows, templates):
    places, values = job(*make_inputs(256, rows, templates), "--snr-threshold", 9)
    assert places == [] and values.dtype == np.complex64


def test_one_row_of_double_precision_is_accepted(job):
    data, bank = make_inputs(256, 1, 2)
    series = exact_series(data, bank)
    found = job(data[0], bank, "--snr-threshold", 0, dtype=complex)
    assert_peaks(found, series, exact_peaks(series, 0))


def with_value(array, value):
    array[-1, 5] = value
    return array


@pytest.mark.parametrize(
    "spoil, options, words",
    [
        (lambda d, t: (with_value(d, np.nan), t), [], "data: row 3 holds NaN"),
        (
            lambda d, t: (with_value(d, np.inf), t),
            ["--mode", "full"],
            "data: row 3 holds NaN or inf",
        ),
        (lambda d, t: (d, with_value(t, np.nan)), [], "templates: row 1 holds NaN"),
        (lambda d, t: (d, 1.01 * t), [], "row 0 has norm 1.01, not unit norm"),
        (lambda d, t: (1e20 * d, t), [], "too loud"),
        (lambda d, t: (d, t[:, :256]), [], "shapes do not match"),
        (lambda d, t: (d[:, :300], t[:, :300]), [], "300 points: use a power of two"),
        (lambda d, t: (d[:, :128], t[:, :128]), [], "128 points"),
        (lambda d, t: (d[None], t), [], "3 dimensions"),
        (lambda d, t: (d, t), ["--lag-end", 513], "lag window"),
        (lambda d, t: (d, t), ["--lag-begin", 512], "lag window"),
        (lambda d, t: (d, t), ["--csv", "/no/such/folder.csv"], "/no/such"),
    ],
)
def test_bad_input_is_refused(job, spoil, options, words):
    assert words in job(*spoil(*make_inputs(512, 4, 2)), *options, status=2)


def test_real_spectra_are_refused(job):
    data, bank = make_inputs(256, 1, 1)
    assert "complex" in job(data.real, bank.real, dtype=np.float32, status=2)


def test_nan_on_one_rank_ends_them_all(job):
    data, bank = make_inputs(256, 4, 2)
    assert "row 3 holds NaN" in job(with_value(data, np.nan), bank, status=2, ranks=2, timeout=60)
