"""PyCBC's next tools take our trigger files."""

import numpy as np
import pytest

from tests.oracle.conftest import column, run
from tests.oracle.pycbc_programs import run_pycbc


def test_pycbc_finds_gw150914_in_our_triggers(tmp_path, reference, case_options):
    bank = reference / "banks/bbh.hdf"
    merged = {name: tmp_path / f"{name}-merged.hdf" for name in ("H1", "L1")}
    for name, output in merged.items():
        files = [tmp_path / f"{name}-{event}.hdf" for event in ("GW150914", "GW151226")]
        for file in files:
            run("search", *case_options(f"triggers/{file.name}"), "--output", file, cwd=reference)
        options = ["--trigger-files", *files, "--bank-file", bank, "--output-file", output]
        run_pycbc("pycbc_coinc_mergetrigs", *options)

    ours = tmp_path / "candidates.hdf"
    run("coinc", *merged.values(), "--bank-file", bank, "--output", ours)
    assert column(ours, "candidates/stat")[0] == pytest.approx(23.86, rel=0.005)

    found = tmp_path / "coinc.hdf"
    options = """--pivot-ifo H1 --fixed-ifo L1 --coinc-threshold 0.002 --timeslide-interval 0.1
        --sngl-ranking newsnr --ranking-statistic quadsum""".split()
    options += ["--trigger-files", *merged.values(), "--template-bank", bank]
    run_pycbc("pycbc_coinc_findtrigs", *options, "--output-file", found)

    times, stats = column(found, "H1/time"), column(found, "stat")
    unslid = column(found, "timeslide_id") == 0
    # What the same commands give on pycbc_inspiral's own triggers.
    for time, stat in (1126259462.428, 23.86), (1135136350.649, 12.09):
        best = np.argmax(np.where(unslid & (abs(times - time) < 100), stats, 0))
        assert times[best] == pytest.approx(time, abs=0.02)
        assert stats[best] == pytest.approx(stat, rel=0.005)
