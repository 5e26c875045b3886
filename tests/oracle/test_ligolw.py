"""XML that PyCBC and LALSuite write is read as PyCBC reads it."""

import csv
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from igwn_segments import segment, segmentlist, segmentlistdict
from pycbc import inject, waveform
from pycbc.tmpltbank.bank_output_utils import output_sngl_inspiral_table
from pycbc.workflow import SegFile

from tests.oracle.conftest import column, run
from tests.oracle.pycbc_programs import run_pycbc

START = 1_000_000_000
OPTIONS = """--sample-rate 1024 --strain-high-pass 15 --low-frequency-cutoff 30 --snr-threshold 4
    --segment-length 32 --segment-start-pad 8 --segment-end-pad 2 --pad-data 4
    --psd-segment-length 2 --psd-segment-stride 1 --psd-inverse-length 2 --cluster-window 1
    --approximant IMRPhenomD --enable-bank-start-frequency""".split()


def test_a_bank_and_segments(tmp_path):
    bank, output = str(tmp_path / "bank.xml.gz"), tmp_path / "out.hdf"
    rows = np.random.default_rng(1).uniform([10, 10, -0.9, -0.9], [30, 30, 0.9, 0.9], (20, 4))
    output_sngl_inspiral_table(
        bank, rows, programName="test", optDict={"f_low_column": "alpha6", "f_low": 31.7}
    )
    lists = segmentlistdict()
    for name, spans in [("H1:DATA", [(10, 90)]), ("H1:VETOES", []), ("L1:DATA", [(0, 128)])]:
        lists[name] = segmentlist(segment(START + start, START + end) for start, end in spans)
    segments = SegFile.from_segment_list_dict(
        "TEST",
        lists,
        valid_segment=segment(START, START + 128),
        extension=".xml",
        directory=tmp_path,
    )
    strain = run("simulate", "--output-dir", tmp_path, "--duration", 128).stdout.strip()
    options = ["--segment-file", segments.storage_path, "--segment-name", "DATA"]
    run(
        "search",
        *OPTIONS,
        *options,
        "--frame-files",
        strain,
        "--bank-file",
        bank,
        "--output",
        output,
    )
    theirs = waveform.TemplateBank(bank).table
    for name in "template_hash", "mass1", "mass2", "spin1z", "spin2z":
        np.testing.assert_array_equal(column(output, f"bank/{name}"), theirs[name])
    assert column(output, "H1/search/start_time") == START + 10 + 4 + 8
    assert column(output, "H1/search/end_time") == START + 90 - 4 - 2


def test_injections_from_inspinj_and_their_conversion(tmp_path):
    xml, converted = tmp_path / "injections.xml", tmp_path / "converted.hdf"
    options = f"""--gps-start-time {START + 20} --gps-end-time {START + 60} --time-step 20.3
        --f-lower 35 --waveform TaylorF2twoPN --d-distr uniform --min-distance 200000
        --max-distance 400000 --l-distr random --i-distr uniform --m-distr componentMass
        --min-mass1 3 --max-mass1 4 --min-mass2 2 --max-mass2 3 --min-mtotal 5 --max-mtotal 7
        --enable-spin --aligned --min-spin1 0 --max-spin1 0.5 --min-spin2 0 --max-spin2 0.5"""
    inspinj = Path(sys.executable).with_name("lalapps_inspinj")
    subprocess.run([inspinj, *options.split(), "--output", xml], check=True)
    run_pycbc("pycbc_convertinjfiletohdf", "--injection-file", xml, "--output-file", converted)
    strains, listed = [], tmp_path / "listed.csv"
    for path in converted, xml:
        options = ["--no-noise", "--duration", 64, "--injection-file", path, "--csv", listed]
        result = run("simulate", "--output-dir", tmp_path, *options)
        assert "warning" not in result.stderr
        with h5py.File(result.stdout.strip()) as file:
            strains.append(file["strain/Strain"][:])
    np.testing.assert_array_equal(*strains)
    ours = csv.DictReader(listed.read_text().splitlines())
    for row, theirs in zip(ours, inject.InjectionSet(str(xml)).table, strict=True):
        assert (row["model"], row["phase_order"]) == ("TaylorF2", "4")
        assert float(row["gps_time"]) == pytest.approx(float(theirs.time_geocent), abs=1e-6)
        names = "mass1 mass2 spin1z spin2z distance inclination polarization coa_phase f_lower"
        for name in [*names.split(), "ra", "dec"]:
            their_name = inject.inject.sim_inspiral_map.get(name, name)
            assert float(row[name]) == pytest.approx(getattr(theirs, their_name), rel=1e-13)
