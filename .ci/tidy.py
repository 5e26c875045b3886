#!/usr/bin/env python3
"""Runs clang-tidy on every C file that git tracks: .ci/tidy BUILD_FOLDER...

A file is checked once, as the first folder that has it compiles it; of the SIMD variants, AVX2.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def compile_commands(build_folders: list[str]) -> dict[Path, dict[str, str]]:
    chosen: dict[Path, dict[str, str]] = {}
    for folder in build_folders:
        entries = json.loads(Path(folder, "compile_commands.json").read_text())
        for entry in sorted(entries, key=lambda entry: "CS_SIMD=avx2" not in entry["command"]):
            chosen.setdefault(Path(entry["file"]).resolve(), entry)
    return chosen


def is_clean(source: Path, database: str) -> bool:
    warnings = [f"--extra-arg={flag}" for flag in ("-Wall", "-Wextra", "-Werror")]
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, *warnings, source], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    tracked = subprocess.check_output(["git", "ls-files", "*.c"], text=True).splitlines()
    sources = [Path(name).resolve() for name in tracked]
    commands = compile_commands(sys.argv[1:])
    if unbuilt := [str(source) for source in sources if source not in commands]:
        sys.exit(f"no build compiles, so nothing can check: {' '.join(unbuilt)}")
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        entries = [commands[source] for source in sources]
        Path(database, "compile_commands.json").write_text(json.dumps(entries))
        results = list(pool.map(lambda source: is_clean(source, database), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
