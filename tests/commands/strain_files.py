"""Small strain files in the layouts that users have, and a quick search of them."""

import h5py
import numpy as np
from conftest import run

START = 1_200_000_000
RATE = 512
FLAT_PSD = 2e-42 / RATE
FLAGS = [b"DATA", b"CBC_CAT1", b"CBC_CAT2"]
OPTIONS = f"""--sample-rate {RATE} --strain-high-pass 15 --pad-data 2 --segment-length 16
    --segment-start-pad 4 --segment-end-pad 2 --psd-inverse-length 2 --low-frequency-cutoff 30
    --approximant IMRPhenomD --snr-threshold 3.5 --cluster-window 0.25 --cluster-function findchirp
    --mode direct --device cpu --threads 2""".split()
WELCH = "--psd-estimation median --psd-segment-length 2 --psd-segment-stride 1".split()


def noise(seconds, rate=RATE):
    """White, with a PSD of FLAT_PSD at RATE, and exact in float32."""
    samples = 1e-21 * np.random.default_rng(seconds).standard_normal(seconds * rate)
    return samples.astype(np.float32).astype(float)


def write_gwosc(path, samples, start=0, rate=RATE, mask=None, detector="H1", **storage):
    with h5py.File(path, "w") as file:
        strain = file.create_dataset("strain/Strain", data=samples, **storage)
        strain.attrs.update(Xstart=START + start, Xspacing=1 / rate)
        file["meta/Detector"] = detector
        if mask is not None:
            file["quality/simple/DQmask"] = np.asarray(mask, dtype=np.uint32)
            file["quality/simple/DQShortnames"] = np.array(FLAGS)
    return path


def write_gwpy(path, channels, start=0):
    with h5py.File(path, "w") as file:
        for name, samples in channels.items():
            series = file.create_dataset(name, data=samples, compression="gzip")
            channel = name.split("/")[-1]
            series.attrs.update(x0=float(START + start), dx=1 / RATE, name=channel, channel=channel)
    return path


class Search:
    """Searches with one template, in a folder of its own."""

    def __init__(self, folder):
        self.bank, self.output = folder / "bank.csv", folder / "triggers.h5"
        self.bank.write_text("mass1,mass2\n30,25\n")
        self.log = ""

    def run(self, files, options, **how):
        supplied = {"--psd-file", "--asd-file", "--psd-model"} & set(map(str, options))
        arguments = [*OPTIONS, *([] if supplied else WELCH), "--bank-file", self.bank]
        arguments += ["--frame-files", *files] if files else []
        self.log = run("search", *arguments, "--output", self.output, *options, **how).stderr

    def triggers(self, files, *options, **how):
        """Rows of seconds after START and SNR."""
        self.run(files, options, **how)
        found = np.c_[self.column("H1/end_time") - START, self.column("H1/snr")]
        assert len(found) > 3
        return found

    def refusal(self, files, *options):
        self.run(files, options, status=2)
        return self.log

    def column(self, name):
        with h5py.File(self.output) as file:
            return file[name][:]

    def spans(self, group):
        starts, ends = (self.column(f"{group}/{name}_time") - START for name in ("start", "end"))
        return list(zip(starts, ends, strict=True))
