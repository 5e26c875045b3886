"""Installs the last commit, from a clone and from its .deb, and uses it away from any checkout.

It builds everything afresh, so it runs only with CHIRPSIEVE_TEST_INSTALL=1. The .deb is then
unpacked into a temporary folder; with CHIRPSIEVE_TEST_INSTALL=system, root installs it with dpkg
and removes it afterwards.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

ASKED = os.environ.get("CHIRPSIEVE_TEST_INSTALL")
pytestmark = pytest.mark.skipif(not ASKED, reason="set CHIRPSIEVE_TEST_INSTALL=1 to run it")

OUTSIDE_PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(outside C)
find_package(chirpsieve 0.1 REQUIRED)
add_executable(find_chirp find_chirp.c)
target_link_libraries(find_chirp chirpsieve::chirpsieve m)
"""


def shell(script, folder, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def products(tmp_path_factory):
    """The installed tree and the .deb. The clone and its build are gone."""
    folder = tmp_path_factory.mktemp("install")
    shell(
        """
        git clone --quiet "$URL" clone
        export CCACHE_BASEDIR=$PWD/clone
        cmake -S clone -B clone/build -DBUILD_TESTING=OFF -DCHIRPSIEVE_CUDA=OFF
        cmake --build clone/build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
        cmake --install clone/build --prefix "$PWD/prefix"
        cpack --config clone/build/CPackConfig.cmake -B packages
        """,
        folder,
        URL=ROOT.as_uri(),
    )
    shutil.rmtree(folder / "clone")
    (package,) = (folder / "packages").glob("*.deb")
    return folder / "prefix", package


@pytest.fixture(scope="module", params=["clone", "deb"])
def prefix(request, products):
    tree, package = products
    if request.param == "clone":
        yield tree
    elif ASKED != "system":
        shell('dpkg --extract "$DEB" unpacked', tree.parent, DEB=package)
        yield tree.parent / "unpacked" / "usr"
    else:
        assert not Path("/usr/bin/chirpsieve").exists(), "chirpsieve is installed already"
        try:
            shell('dpkg --install "$DEB"', tree.parent, DEB=package)
            yield Path("/usr")
        finally:
            shell("dpkg --purge chirpsieve", tree.parent)


def test_the_package_names_what_it_needs(products, tmp_path):
    fields = shell('dpkg --field "$DEB" Depends Recommends', tmp_path, DEB=products[1])
    for name in ("libhdf5", "libfftw3", "libopenmpi", "libconfig", "liberfa", "libb2", "gnuplot"):
        assert name in fields


def test_the_workflow_job_is_off_the_path(prefix, tmp_path):
    said = shell('"$P/libexec/chirpsieve/pycbc_inspiral" --help', tmp_path, P=prefix)
    assert "--processing-scheme NAME" in said
    assert not (prefix / "bin" / "pycbc_inspiral").exists()


def test_the_demo_finds_its_signal(prefix, tmp_path):
    said = shell('"$P/share/chirpsieve/examples/demo.sh" "$P/bin/chirpsieve" .', tmp_path, P=prefix)
    assert "It is the best candidate" in said
    page = (tmp_path / "report.html").read_text()
    for words in "p_astro: the", "Whitened energy", "Found: a candidate", "radius of a sphere":
        assert words in page
    for folder in ("configs", "slurm", "condor"):
        installed = os.listdir(prefix / "share" / "chirpsieve" / folder)
        assert sorted(installed) == sorted(os.listdir(ROOT / folder))


@pytest.mark.parametrize(
    "build",
    [
        'cmake -S . -B . -DCMAKE_PREFIX_PATH="$P"; cmake --build .',
        'export PKG_CONFIG_PATH="$P/lib/pkgconfig" LD_LIBRARY_PATH="$P/lib"\n'
        "cc find_chirp.c $(pkg-config --cflags --libs chirpsieve) -lm -o find_chirp",
    ],
    ids=["cmake", "pkg-config"],
)
def test_an_outside_program_links(prefix, tmp_path, build):
    shutil.copy(prefix / "share" / "chirpsieve" / "examples" / "find_chirp.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(OUTSIDE_PROJECT)
    said = shell(build + "\n./find_chirp", tmp_path, P=prefix)
    hidden = re.search(r"hidden: (.*), SNR", said)[1]
    assert f"found:  {hidden}, SNR" in said


def test_the_manual_lists_every_option(products, tmp_path):
    page = shell('cat "$P/share/man/man1/chirpsieve.1"', tmp_path, P=products[0]).replace("\\", "")
    for command in ("search", "coinc", "report", "bench filter"):
        said = shell(f'"$P/bin/chirpsieve" {command} --help', tmp_path, P=products[0])
        options = re.findall(r"^  --([a-z-]+)", said, re.M)
        assert options and all(f"--&{option}" in page for option in options)


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("co", {"coinc", "compare"}),
        ("bench fi", {"filter"}),
        ("coinc H1.hdf --remove", {"--remove-signals"}),
        ("search --mode d", {"direct"}),
        ("bench filter --device g", {"gpu"}),
        ("search --output x", set()),
    ],
)
def test_completion(products, tmp_path, typed, offered):
    script = f"""
        . "$P/share/bash-completion/completions/chirpsieve"
        COMP_WORDS=(chirpsieve {typed}) COMP_CWORD={len(typed.split())}
        _chirpsieve
        echo "${{COMPREPLY[@]}}"
    """
    assert set(shell(script, tmp_path, P=products[0]).split()) == offered
