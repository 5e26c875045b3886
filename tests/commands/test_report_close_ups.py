"""Close-ups are drawn from whatever strain was searched."""

import shutil

import pytest
from conftest import run
from strain_files import START, Search, noise, write_gwosc

pytestmark = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is absent")


def test_any_rate_unit_and_time(tmp_path):
    rate, start, unit = 600, -START - 30, 1e21
    strain = write_gwosc(tmp_path / "strain.h5", noise(40, rate) * unit, start, rate)
    search = Search(tmp_path)
    search.triggers([strain], "--sample-rate", rate, "--normalize-strain", unit)
    page = tmp_path / "report.html"
    said = run("report", search.output, strain, "--events", 1, "--output", page).stderr
    assert "no close-up" not in said and "Whitened energy" in page.read_text()
