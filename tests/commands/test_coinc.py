"""chirpsieve coinc. Its arithmetic is checked against brute force in unit/coinc."""

import h5py
import numpy as np
import pytest
from coinc_files import START, YEAR, coinc, noise_triggers, save_triggers, with_signals
from conftest import run
from scipy import stats


@pytest.mark.parametrize(
    "event, time, stat", [("GW150914", 1126259462.42, 23.86), ("GW151226", 1135136350.65, 12.09)]
)
def test_real_events_come_first(reference, tmp_path, event, time, stat):
    files = [reference / "triggers" / f"{name}-{event}.hdf" for name in ("L1", "H1")]
    best = coinc(tmp_path, *files, "--bank-file", reference / "banks" / "bbh.hdf")[0]
    assert best["time"] == pytest.approx(time, abs=0.02)
    assert best["stat"] == pytest.approx(stat, abs=0.005)  # as pycbc_coinc_findtrigs gives
    assert best["ifar_is_bound"] == 1
    with h5py.File(reference / "banks" / "bbh.hdf") as bank:
        row = list(bank["template_hash"]).index(best["template_hash"])
        assert best["mass1"] == pytest.approx(bank["mass1"][row])


def test_files_months_apart_join(reference, tmp_path):
    rows = coinc(tmp_path, *(reference / "triggers").glob("*.hdf"), "--cluster-window", 100)
    assert [round(row["time"]) for row in rows] == [1126259462, 1135136351]


@pytest.mark.parametrize("detectors", [("H1", "L1"), ("H1", "L1", "V1")])
def test_false_alarm_rates_of_noise_are_poisson(tmp_path, detectors):
    spans = {"H1": [(0, 90_000)], "L1": [(0, 40_000), (55_000, 100_000)], "V1": [(20_000, 100_000)]}
    files = [
        save_triggers(
            tmp_path / f"{name}.hdf", name, noise_triggers(seed, 200_000, 100_000, 4), spans[name]
        )
        for seed, name in enumerate(detectors, 1)
    ]
    rows = coinc(tmp_path, *files, "--slides", 100, "--cluster-window", 1)
    with h5py.File(tmp_path / "candidates.hdf") as file:
        live = np.sum(file["live/end_time"][:] - file["live/start_time"][:])
    assert live == (75_000 if len(detectors) == 2 else 100_000)
    ifars = np.array([row["ifar_years"] for row in rows])
    assert np.all(np.diff(ifars) <= 0)
    for expected in (1, 3, 10, 30, 100, 300, 1000):
        low, high = stats.poisson.interval(0.999, expected)
        assert low <= np.sum(ifars >= live / YEAR / expected) <= high


def pair(folder, hanford, livingston, spans=((0, 1000),)):
    return [
        save_triggers(folder / "H1.hdf", "H1", hanford, spans),
        save_triggers(folder / "L1.hdf", "L1", livingston, spans),
    ]


def test_window_is_light_travel_time_plus_margin(tmp_path):
    hanford = with_signals({}, [100, 200, 300, 400], [6, 7, 8, 9])
    livingston = with_signals({}, [100.0119, 199.9881, 300.0121, 400], [6] * 4, [1, 1, 1, 2])
    files = pair(tmp_path, hanford, livingston)
    assert [row["time"] - START for row in coinc(tmp_path, *files)] == [200, 100]
    assert len(coinc(tmp_path, *files, "--coinc-threshold", 0.003)) == 3
    assert coinc(tmp_path, *files, "--newsnr-threshold", 6.5) == []


def test_a_signal_where_a_third_detector_joins_is_found_once(tmp_path):
    files = pair(tmp_path, with_signals({}, [499.997], [8]), with_signals({}, [500.003], [6]))
    virgo = save_triggers(tmp_path / "V1.hdf", "V1", {}, [(500, 1000)])
    (row,) = coinc(tmp_path, *files, virgo)
    assert row["stat"] == 10 and np.isnan(row["V1_snr"])


def test_removing_a_loud_signal_uncovers_a_quiet_one(tmp_path):
    noise = [noise_triggers(seed, 3000, 1000, 2) for seed in (1, 2)]
    shared = noise[0]["template_hash"][0]
    files = pair(tmp_path, *(with_signals(part, [300, 700], [30, 9], shared) for part in noise))
    kept = coinc(tmp_path, *files)
    assert [row["ifar_is_bound"] for row in kept[:2]] == [1, 0]
    assert kept[0]["ifar_years"] == pytest.approx(1000 * 9999 / YEAR)
    cleaned = coinc(tmp_path, *files, "--remove-signals")
    assert [(row["removed"], row["ifar_is_bound"]) for row in cleaned[:3]] == [
        (1, 1),
        (1, 1),
        (0, 0),
    ]
    assert cleaned[1]["ifar_years"] > 100 * kept[1]["ifar_years"]
    assert cleaned[1]["ifar_inclusive_years"] == kept[1]["ifar_years"]
    lenient = coinc(tmp_path, *files, "--confident-ifar", cleaned[2]["ifar_years"] * 0.999)
    assert lenient[2]["removed"] == 1


@pytest.mark.parametrize(
    "text, times",
    [
        (f"{START + 90} {START + 110}\n", [200]),
        (f"# seg start stop duration\n0 {START + 190} {START + 210} 20\n", [100]),
        (f"IFO;Start;End\r\nl1;{START + 90};{START + 110}\r\nV1;{START};{START + 999}\r\n", [200]),
    ],
)
def test_vetoed_time_is_left_out(tmp_path, text, times):
    signals = with_signals({}, [100, 200], [8, 7])
    (tmp_path / "vetoes.txt").write_text(text)
    rows = coinc(
        tmp_path, *pair(tmp_path, signals, signals), "--veto-file", tmp_path / "vetoes.txt"
    )
    assert [row["time"] - START for row in rows] == times
    assert rows[0]["ifar_years"] <= 980 * 9799 / YEAR * 1.000001


def test_result_is_the_same_for_any_threads_order_and_split(tmp_path):
    hanford, livingston = (noise_triggers(seed, 4000, 1000, 20) for seed in (1, 2))
    files = pair(tmp_path, hanford, livingston)
    coinc(tmp_path, *files, "--slides", 500, "--threads", 1)
    whole = (tmp_path / "candidates.csv").read_text()
    parts = [
        save_triggers(
            tmp_path / f"part{i}.hdf",
            "H1",
            {name: values[i::2][::-1] for name, values in hanford.items()},
            [(0, 1000)],
            compression="gzip",
            shuffle=True,
        )
        for i in (0, 1)
    ]
    coinc(tmp_path, files[1], *parts, parts[0], "--slides", 500, "--threads", 3)
    assert (tmp_path / "candidates.csv").read_text() == whole


def test_no_triggers_give_empty_columns(tmp_path):
    assert coinc(tmp_path, *pair(tmp_path, {}, with_signals({}, [], []))) == []
    with h5py.File(tmp_path / "candidates.hdf") as file:
        assert file["candidates/ifar_years"].shape == file["candidates/H1/snr"].shape == (0,)
        assert file["provenance"].attrs["format_version"] == 1


def changed(**columns):
    def change(path):
        with h5py.File(path, "r+") as file:
            for name, make in columns.items():
                values = file["L1"][name][:]
                del file["L1"][name]
                if make:
                    file["L1"][name] = make(values)

    return change


def resaved(detector="L1", spans=((0, 1000),), **options):
    return lambda path: save_triggers(
        path, detector, noise_triggers(1, 500, 1000, 2), spans, **options
    )


@pytest.mark.parametrize(
    "damage, options, words",
    [
        (changed(end_time=lambda times: times.astype("f4")), [], "single precision"),
        (changed(template_hash=lambda hashes: hashes.astype("f8")), [], "last digits"),
        (changed(snr=lambda snrs: snrs * np.nan), [], "row 0 of L1"),
        (changed(chisq=lambda values: values[:-1]), [], "L1/chisq must be a column of 500"),
        (changed(template_hash=None), [], "has no L1/template_hash"),
        (resaved(compression="lzf"), [], "compressed with lzf"),
        (resaved("H1"), [], "second detector"),
        (resaved("Z9"), [], "Z9"),
        (resaved(spans=[(2000, 3000)]), [], "L1 has 1000 s from GPS 1000002000"),
        (lambda path: path.write_bytes(path.read_bytes()[:3000]), [], "cut short"),
        (lambda path: path.write_text("snr,end_time\n"), [], "not an HDF5 file"),
        (lambda path: h5py.File(path, "w").close(), [], "no detector's group"),
        (lambda path: path.unlink(), [], "No such file"),
        (None, ["--timeslide-interval", 0.02], "must be more than 0.0240 s"),
        (None, ["--csv", "H1.hdf"], "would overwrite the input"),
        (None, ["--veto-file", "backwards.txt"], "before the start"),
    ],
)
def test_bad_input_is_refused_and_loses_nothing(tmp_path, damage, options, words):
    files = pair(tmp_path, *(noise_triggers(seed, 500, 1000, 2) for seed in (1, 2)))
    (tmp_path / "backwards.txt").write_text(f"{START} 20\n")
    (tmp_path / "out.hdf").write_text("earlier")
    if damage:
        damage(files[1])
    result = run("coinc", *files, "--output", "out.hdf", *options, status=2, cwd=tmp_path)
    assert words in result.stderr and "HDF5-DIAG" not in result.stderr
    assert (tmp_path / "out.hdf").read_text() == "earlier"
    assert not list(tmp_path.glob("*.partial"))


def test_a_file_that_another_program_has_locked_is_read(tmp_path):
    signal = with_signals({}, [100], [8])
    files = pair(tmp_path, signal, signal)
    with h5py.File(files[0], "r+"):
        assert len(coinc(tmp_path, *files)) == 1
