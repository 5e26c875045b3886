"""Installs the last commit with pip, in a fresh environment, and uses it away from any checkout.

CHIRPSIEVE_TEST_INSTALL=1 tries a git URL. With CHIRPSIEVE_TEST_PIP=all too, so are a clone and a
wheel.
"""

import json
import os
import shutil
import sys

import pytest
from conftest import ROOT
from test_install import ASKED, shell

pytestmark = pytest.mark.skipif(not ASKED, reason="set CHIRPSIEVE_TEST_INSTALL=1 to run it")

CLONE = 'git clone --quiet "$URL" clone\n'
WAYS = {
    "git": 'pip install "git+$URL"',
    "clone": CLONE + "pip install ./clone",
    "wheel": CLONE + "pip wheel --no-deps ./clone && rm -rf clone && pip install chirpsieve-*.whl",
}
OTHER_PACKAGES = """
import astropy.units as u, chirpsieve, numpy as np
from gwpy.frequencyseries import FrequencySeries
from gwpy.timeseries import TimeSeries, TimeSeriesDict

samples = 1e-21 * np.random.default_rng(1).standard_normal(32 * 2048)
plain = chirpsieve.Strain(samples, 2048, 1e9, "L1")
series = TimeSeries(samples, t0=1e9, sample_rate=2048, name="L1:STRAIN")
psd = FrequencySeries(np.full(1025, 1e-45), df=1)
bank = chirpsieve.Bank({"mass1": np.array([30.0, 20]), "mass2": np.array([20.0, 20])})
options = {"config": "env/share/chirpsieve/configs/gwosc-event.cfg", "snr_threshold": 3}
expected = chirpsieve.search(plain, bank, psd=(np.arange(1025), psd.value), **options).to_pandas()
assert len(expected) > 3

in_kilograms = bank.to_astropy()
in_kilograms["mass2"] = (bank["mass2"] * u.solMass).to("kg")
options |= {"psd": psd, "sample_rate": 2.048 * u.kHz}
for strain, table in (series, bank.to_pandas()), (TimeSeriesDict(L1=series), bank.to_astropy()):
    triggers = chirpsieve.search(strain, table, **options)
    assert triggers.attributes["detector"] == "L1"
    assert triggers.to_astropy().to_pandas().equals(expected)
assert np.allclose(chirpsieve.search(plain, in_kilograms, **options)["snr"], expected["snr"])
row = expected.iloc[0]
snr = chirpsieve.snr_series(series, row, **options).around(row["end_time"], 1e-4)
assert np.allclose(abs(snr["snr"]), row["snr"], rtol=1e-3) and len(snr) == 1
"""


@pytest.mark.parametrize("way", WAYS if os.environ.get("CHIRPSIEVE_TEST_PIP") == "all" else ["git"])
def test_pip_gives_the_package_and_the_program(way, tmp_path):
    variables = {
        "URL": ROOT.as_uri(),
        "PATH": f"{tmp_path}/env/bin:{os.environ['PATH']}",
        "PYTHONPATH": "",
        "PIP_NO_COMPILE": "0",  # pip reads this as the value of --compile
        "CMAKE_ARGS": "-DCHIRPSIEVE_CUDA=OFF",
        # These let ccache know the compiler and the sources, wherever pip puts them.
        "CC": os.environ.get("CC", "cc"),
        "TMPDIR": tmp_path,
        "CCACHE_BASEDIR": tmp_path,
        "SKBUILD_BUILD_DIR": "build",
    }
    shell(f"{sys.executable} -m venv env\nhash -r\n{WAYS[way]}", tmp_path, **variables)
    shutil.rmtree(tmp_path / "clone", ignore_errors=True)
    printed = shell(
        """
        env/bin/chirpsieve --version
        python -c 'import chirpsieve; print("chirpsieve", chirpsieve.__version__)'
        test -f env/lib/python*/site-packages/chirpsieve/py.typed
        pip install --quiet nbclient ipykernel gwpy pandas
        cp env/share/chirpsieve/examples/detect_a_signal.ipynb .
        jupyter execute --inplace detect_a_signal.ipynb
        python -c "$SCRIPT"
        """,
        tmp_path,
        SCRIPT=OTHER_PACKAGES,
        **variables,
    ).splitlines()
    assert printed.count(printed[0]) == 2, "the package and the program have one version"
    outputs = json.dumps(json.loads((tmp_path / "detect_a_signal.ipynb").read_text())["cells"])
    assert "GPS 1000000070.2" in outputs and "image/png" in outputs and "<table>" in outputs
