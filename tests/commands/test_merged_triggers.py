"""Triggers in the layout of pycbc_coinc_mergetrigs, as input to coinc."""

import h5py
import numpy as np
from coinc_files import coinc, noise_triggers, save_triggers
from conftest import run

SPANS = [(0, 100)]


def save_bank(path, hashes):
    with h5py.File(path, "w") as file:
        file["template_hash"] = hashes
        file["mass1"] = file["mass2"] = 10.0 + np.arange(len(hashes))
    return path


def merge(path, detector, triggers, hashes):
    order = np.argsort(triggers["template_hash"], kind="stable")
    merged = {name: values[order] for name, values in triggers.items()}
    own = merged.pop("template_hash")
    merged["template_id"] = [list(hashes).index(value) for value in own]
    merged["template_boundaries"] = np.searchsorted(own, hashes)
    return save_triggers(path, detector, merged, SPANS)


def test_merged_triggers_give_the_same_candidates(tmp_path):
    triggers = {name: noise_triggers(seed, 900, 100, 5) for seed, name in enumerate(("H1", "L1"))}
    hashes = np.unique(triggers["H1"]["template_hash"])[[3, 0, 4, 2, 1]]
    bank = ["--bank-file", save_bank(tmp_path / "bank.hdf", hashes)]
    plain = [save_triggers(tmp_path / name, name, triggers[name], SPANS) for name in triggers]
    merged = [merge(tmp_path / f"{name}-merged", name, triggers[name], hashes) for name in triggers]

    def candidates(*arguments):
        rows = coinc(tmp_path, *arguments)
        return [(row["time"], row["stat"], row["template_hash"]) for row in rows]

    def refusal(*arguments):
        return run("coinc", *arguments, "--output", tmp_path / "refused", status=2).stderr

    expected = candidates(*plain, *bank)
    assert len(expected) > 2
    assert candidates(*merged, *bank) == candidates(plain[0], merged[1], *bank) == expected
    assert [(*rest, hashes[row]) for *rest, row in candidates(*merged)] == expected
    assert "give --bank-file" in refusal(plain[0], merged[1])
    for other in hashes[::-1], hashes[:4]:
        assert "another bank" in refusal(*merged, "--bank-file", save_bank(bank[1], other))
