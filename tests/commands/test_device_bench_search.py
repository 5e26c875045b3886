"""The workloads of `bench search` run, and check themselves; never their speed."""

import json

from conftest import run


def test_the_production_workloads_agree_with_direct_mode(tmp_path, device):
    rows = [f"{11 + i / 4},10,{i / 40},20" for i in range(12)]
    (tmp_path / "bank.csv").write_text("\n".join(["mass1,mass2,spin1z,f_lower", *rows]))
    options = "--duration 528 --cases production low --modes direct hierarchical --rounds 1"
    files = "--bank-file bank.csv --direct-templates 4 --json out.json"
    run("bench", "search", *options.split(), *files.split(), "--device", device, cwd=tmp_path)
    report = json.loads((tmp_path / "out.json").read_text())
    details = {row["operation"]: row["details"] for row in report["results"]}
    assert details["low:4:hierarchical:whole"]["triggers"] > 100
    assert details["low:4:hierarchical:whole"]["share_of_triggers_in_common"] >= 0.99
    assert details["production:5.5:hierarchical:whole"]["templates_run"] == 12
    assert len(report["checks"]) == 4
