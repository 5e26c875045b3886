# The program, the C library and the Python package, with .gwf frames and LALSimulation:
#
#     rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build-conda
#     conda install --channel ./build-conda --channel conda-forge chirpsieve
#
# Add `--variant cuda=12.9` to the first for the GPU, and gnuplot to the second for HTML reports.
package:
  name: chirpsieve
  version: 0.1.0

source:
  - path: ../..
  # Two small libraries that build.sh links in.
  - url: https://deb.debian.org/debian/pool/main/e/erfa/erfa_2.0.0.orig.tar.gz
    sha256: e40f5175604c50c46fded7f9f76565dd5879a7f4ee27fa4484c2af217b7dfeb4
    target_directory: erfa
  - url: https://deb.debian.org/debian/pool/main/libb/libb2/libb2_0.98.1.orig.tar.gz
    sha256: 10053dbc2fa342516b780a6bbf6e7b2a2360b8d49c5ac426936bf3df82526732
    target_directory: libb2

build:
  number: 0
  script:
    file: build.sh
    env:
      WITH_CUDA: ${{ "OFF" if cuda == "none" else "ON" }}
      CARDS: ${{ env.get("CUDAARCHS", default="75-real;80-real;90") }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - if: cuda != "none"
      then:
        - ${{ compiler("cxx") }}
        - cuda-nvcc
        - cuda-version ${{ cuda }}.*
  host:
    - expat
    - fftw
    - hdf5
    - jansson
    - libconfig
    - libframel
    - liblal
    - liblalsimulation
    - openmpi
    - pip
    - python
    - scikit-build-core
    - xxhash
    - zlib
    - if: cuda != "none"
      then:
        - cuda-cudart-static
        - cuda-version ${{ cuda }}.*
        - libcufft-dev
  run:
    - cffi >=1.15
    - matplotlib-base >=3.5
    - numpy >=1.22
    - python
    - ${{ pin_compatible("libconfig", upper_bound="x.x") }}
    # It is loaded by its path, and must have the layout of its headers.
    - ${{ pin_compatible("liblalsimulation", upper_bound="x.x") }}

tests:
  - python:
      imports: [chirpsieve]
  - requirements:
      run: [ipykernel, nbclient]
    files:
      recipe: [try_libraries.py]
    script:
      - python try_libraries.py
      - jupyter execute "$PREFIX/share/chirpsieve/examples/detect_a_signal.ipynb"

about:
  summary: Matched-filter search for gravitational waves, on GPUs and CPUs
  license_file: [erfa/LICENSE, libb2/COPYING]
