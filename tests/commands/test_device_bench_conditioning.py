import csv

from conftest import run

OPERATIONS = "window fir_design fir iir resample welch spectrogram whiten peaks chunk".split()


def test_every_operation_is_checked_and_timed_on_each_device(tmp_path, device):
    path = tmp_path / "rounds.csv"
    options = ["--device", device, "--durations", 33, "--rounds", 1, "--threads", 2]
    result = run("bench", "conditioning", *options, "--csv", path)
    modes = ["cpu", "gpu_copy"] if device == "gpu" else ["cpu"]
    assert f"{len(OPERATIONS) * len(modes)} checks passed" in result.stdout
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {(row["operation"], row["mode"], row["boundary"]) for row in rows} == {
        (operation, mode, boundary)
        for operation in OPERATIONS
        for mode in modes
        for boundary in ("computed", "readback")
    }
    assert all(float(row["ms"]) > 0 for row in rows)
