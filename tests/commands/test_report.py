"""chirpsieve report: what the page holds, its size, and that text from files stays text."""

import base64
import os
import shutil
from html.parser import HTMLParser

import h5py
import numpy as np
import pytest
from coinc_files import START, coinc, noise_triggers, save_triggers, with_signals
from conftest import run

if not shutil.which("gnuplot") and not os.environ.get("CI"):
    pytestmark = pytest.mark.skip(reason="gnuplot is not installed")

OWN_TAGS = set(
    "html head meta style title body h1 h2 h3 p div span b table tr th td details summary figure "
    "img figcaption".split()
)
AWKWARD = "<b onclick=x>&amp; \"two\" 'quotes' `touch drawn` $(touch drawn)"


class Page(HTMLParser):
    """A page's text and figures. Parsing checks that it has only our markup and fetches nothing."""

    def __init__(self, path):
        super().__init__()
        self.size, self.texts, self.figures = path.stat().st_size, [], {}
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        assert tag in OWN_TAGS
        assert not any(name == "href" or name.startswith("on") for name in attributes)
        if "src" in attributes:
            picture = base64.b64decode(attributes["src"].removeprefix("data:image/png;base64,"))
            assert picture.startswith(b"\x89PNG") and b"IEND" in picture[-12:]
            self.figures[attributes["alt"]] = picture

    def handle_data(self, data):
        self.texts.append(data)

    def says(self, words):
        return any(words in text for text in self.texts)

    def shows(self, words):
        return any(words in caption for caption in self.figures)


def report(folder, *arguments):
    run("report", *arguments, "--output", "report.html", cwd=folder)
    return Page(folder / "report.html")


def add_search_record(path, detector, hashes, text="no file holds it"):
    """What our search writes beside PyCBC's columns."""
    masses = np.random.default_rng(3).uniform(5, 50, (2, len(hashes)))
    frequencies = np.arange(1025.0)
    with h5py.File(path, "r+") as file:
        file["bank/template_hash"], (file["bank/mass1"], file["bank/mass2"]) = hashes, masses
        file["psd/frequency"] = frequencies
        file["psd/values"] = [1e-47 * (frequencies > 20) * (1 + (frequencies / 200) ** 2)] * 2
        file[f"{detector}/gating/auto/time"] = [START + 50.5]
        file[f"{detector}/gating/auto/width"] = [0.25]
        file["skipped/start_time"], file["skipped/end_time"] = [START + 400], [START + 450]
        file["skipped/reason"] = [text]
        timing = {"rank": [0, 0, 1], "unit": [0, 0, 1], "items": [1, 1, 1], "ms": [20.0, 5, 30]}
        timing |= {"host": [text] * 3, "device": [text] * 3, "stage": ["gate", text, "gate"]}
        for name, values in timing.items():
            file[f"timing/{name}"] = values
        file.create_group("provenance/options").attrs[text] = text


def test_every_section_is_drawn_and_text_stays_text(tmp_path):
    files = []
    for seed, name in enumerate(("H1", "L1", "V1")):
        noise = noise_triggers(seed, 3000, 1000, 5)
        columns = with_signals(noise, [300], [12], noise["template_hash"].min())
        path = tmp_path / f"{name} {AWKWARD}.hdf"
        files.append(save_triggers(path, name, columns, [(0, 400), (450, 1000)]))
        add_search_record(path, name, np.unique(noise["template_hash"]), AWKWARD)
    coinc(tmp_path, *files, "--remove-signals", "--slides", 200)
    rows = [f"IMRPhenomD,{START + time},30,20,10" for time in (300, 420, 600.5)]
    (tmp_path / "signals.csv").write_text("\n".join(["model,gps_time,mass1,mass2,snr", *rows]))

    page = report(tmp_path, "signals.csv", *files, "candidates.hdf", "--title", AWKWARD)
    for words in (
        "number that noise gives",
        "Noise follows the line",
        "Found: a candidate",
        "SNR against time",
        "Chi-squared against SNR",
        "The bank",
        "PSDs",
        "skipped and gated",
        "time by stage",
    ):
        assert page.shows(words), words
    assert page.says(f"GPS {START + 300}.00") and page.says("under 1 in")
    assert page.says("Found 1 and missed 1")
    # The title twice; for each detector a reason, two ranks' host and device, an option and value.
    assert page.texts.count(AWKWARD) == 2 + 3 * 7
    assert not (tmp_path / "drawn").exists()


def test_close_ups_need_strain_that_covers_the_event(reference, tmp_path):
    triggers = list((reference / "triggers").glob("*GW150914.hdf"))
    coinc(tmp_path, *triggers)
    strain = [
        reference / "strain" / "H-H1_LOSC_4_V2-1126259446-32.hdf5",
        reference / "strain" / "L-L1_LOSC_4_V2-1135136334-32.hdf5",
    ]
    page = report(tmp_path, *triggers, "candidates.hdf", *strain, reference / "banks" / "bbh.hdf")
    assert page.shows("IMRPhenomD, 36.3 + 34.9")
    assert page.says("No close-up of L1: the strain does not cover GPS 1126259462.428")


def test_the_page_does_not_grow_with_the_triggers(tmp_path):
    columns = noise_triggers(1, 1_000_000, 32768, 1000)
    columns["snr"] *= np.random.default_rng(2).lognormal(0, 1, 1_000_000).astype("f4")
    page = report(tmp_path, save_triggers(tmp_path / "H1.hdf", "H1", columns, [(0, 32768)]))
    assert page.shows("SNR against time") and page.size < 2e6


@pytest.mark.parametrize("times", [[], [100]])
def test_a_search_that_found_next_to_nothing(tmp_path, times):
    columns = with_signals({}, times, [6] * len(times))
    files = [save_triggers(tmp_path / name, name, columns, [(0, 1000)]) for name in ("H1", "L1")]
    coinc(tmp_path, *files)
    page = report(tmp_path, *files, "candidates.hdf")
    assert page.says("No triggers coincided")
    assert page.says("The search gave no triggers") == (not times)
    assert report(tmp_path, "candidates.hdf").says("Loudest candidates")


def test_refusals_leave_an_earlier_page(tmp_path):
    save_triggers(tmp_path / "H1.hdf", "H1", with_signals({}, [1], [6]), [(0, 10)])
    save_triggers(tmp_path / "odd.hdf", "`H1`", with_signals({}, [1], [6]), [(0, 10)])
    h5py.File(tmp_path / "blank.hdf", "w").close()
    (tmp_path / "notes.txt").write_text("time,stat\n1,2\n")
    (tmp_path / "page.html").write_text("earlier")
    for name, words in {
        "odd.hdf": "`H1`",
        "blank.hdf": "holds no triggers",
        "absent.hdf": "No such file",
        "notes.txt": "table of injections",
        "page.html": "would overwrite the input",
    }.items():
        result = run("report", "H1.hdf", name, "--output", "page.html", status=2, cwd=tmp_path)
        assert words in result.stderr
    bare = {**os.environ, "PATH": str(tmp_path)}
    result = run("report", "H1.hdf", "--output", "page.html", status=1, cwd=tmp_path, env=bare)
    assert "apt install gnuplot-nox" in result.stderr
    assert (tmp_path / "page.html").read_text() == "earlier"
