"""Every threaded step of a search at once. CI also runs this file under ThreadSanitizer."""

import pytest
from search_files import RATE, START, Job, assert_same_triggers, write_strain

EVERY_STEP = {
    "autogating_threshold": 20,
    "autogating_pad": 4,
    "sgchisq_snr_threshold": 4,
    "sgchisq_locations": "mtotal>1:20-15,20-30",
    "psdvar_segment": 4,
    "psdvar_short_segment": 0.25,
    "psdvar_long_segment": 32,
    "psdvar_psd_duration": 2,
    "psdvar_psd_stride": 1,
    "psdvar_low_freq": 40,
    "psdvar_high_freq": 400,
}


@pytest.mark.parametrize("mode", ["hierarchical", "direct"])
def test_threads_change_nothing(tmp_path, mode):
    injections = tmp_path / "injections.csv"
    injections.write_text(f"model,gps_time,mass1,mass2,distance\nTaylorF2,{START + 50},5,5,100\n")
    job = Job(tmp_path, seconds=128, templates=32, injection_file=injections, **EVERY_STEP)
    job.samples[90 * RATE] *= 1000
    write_strain(job.strain, job.samples)
    alone = job.triggers(mode=mode)
    assert alone["snr"].size > 20
    assert_same_triggers(job.triggers(mode=mode, threads=3), alone)
    shared = job.triggers(mode=mode, threads=2, ranks=2, checkpoint_dir=job.checkpoint)
    assert_same_triggers(shared, alone)
