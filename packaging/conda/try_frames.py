"""Reads a frame, and filters it with one of LALSimulation's models."""

import framel
import numpy as np

import chirpsieve

samples = 1e-21 * np.random.default_rng(1).standard_normal(32 * 2048)
channel = {"name": "H1:STRAIN", "data": samples, "start": 1000000000, "dx": 1 / 2048}
framel.frputvect("H1.gwf", [channel])
assert np.array_equal(chirpsieve.read_strain("H1.gwf")["H1"].samples, samples)

series = chirpsieve.snr_series("H1.gwf", {"mass1": 36, "mass2": 29}, approximant="IMRPhenomXAS")
assert 1.5 < np.mean(abs(series["snr"]) ** 2) < 2.5
