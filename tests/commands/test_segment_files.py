"""Segments and vetoes in LIGO_LW XML, and for several detectors in one file."""

import h5py
import pytest
from coinc_files import coinc, save_triggers, with_signals
from conftest import run
from ligolw_files import write_xml
from search_files import START, Job


def write_segments(path, lists):
    """From {(detectors, name): spans}, with the identifiers of old files."""
    definers, segments = [], []
    for number, ((detectors, name), spans) in enumerate(lists.items()):
        identifier = f"segment_definer:segment_def_id:{number}"
        definers.append({"segment_def_id": identifier, "ifos": detectors, "name": name})
        for start, end in spans:
            row = {"segment_definer:segment_def_id": identifier}
            for column, time in ("start_time", start), ("end_time", end):
                row |= {column: START + int(time), f"{column}_ns": round(time % 1 * 1e9)}
            segments.append(row)
    return write_xml(path, segment=segments, segment_definer=definers)


def test_a_search_takes_its_own_detectors_segments(tmp_path):
    job = Job(tmp_path, seconds=128, templates=1, mode="direct")

    def searched(path, **options):
        job.run(segment_file=path, **options)
        with h5py.File(job.output) as file:
            return [
                (file[f"H1/search/{edge}_time"][:] - START).tolist() for edge in ("start", "end")
            ]

    text = tmp_path / "segments.txt"
    text.write_text(f"ifo start end\nH1 {START + 20.5} {START + 100}\nL1 {START} {START + 128}\n")
    lists = {("L1", "SCIENCE"): [(0, 128)], ("H1", "SCIENCE"): [(20.5, 60.25), (60.25, 100)]}
    xml = write_segments(tmp_path / "segments.xml.gz", lists)
    assert searched(text) == searched(xml) == [[21 + 4 + 8], [100 - 4 - 2]]

    write_segments(xml, lists | {("H1", "VETOES"): [(0, 128)]})
    assert searched(xml, segment_name="science") == [[33], [94]]
    assert "SCIENCE (H1), VETOES (H1)" in job.run(status=2, segment_file=xml).stderr
    write_segments(xml, {("L1", "SCIENCE"): [(0, 128)]})
    assert "no segments of H1" in job.run(status=2, segment_file=xml).stderr


@pytest.mark.parametrize(
    ("names", "times"),
    [(["CAT2"], [200, 300]), (["CAT2", "CAT3"], [300]), (["NONE"], [100, 200, 300])],
)
def test_vetoes_are_chosen_by_name(tmp_path, names, times):
    signals = with_signals({}, [100, 200, 300], [9, 8, 7])
    files = [
        save_triggers(tmp_path / f"{name}.hdf", name, signals, [(0, 1000)]) for name in ("H1", "L1")
    ]
    lists = {("L1", "CAT2"): [(99.5, 100.5), (200.25, 210)], ("V1", "CAT2"): [(0, 1000)]}
    lists |= {("H1L1", "CAT3"): [(190, 210)], ("H1", "NONE"): []}
    options = [
        *files,
        "--veto-file",
        write_segments(tmp_path / "vetoes.xml", lists),
        "--segment-name",
    ]
    assert [row["time"] - START for row in coinc(tmp_path, *options, *names)] == times
    refusal = run("coinc", *options, "CAT9", "--output", tmp_path / "out.hdf", status=2).stderr
    assert "no list of that name" in refusal
