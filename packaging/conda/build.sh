#!/usr/bin/env bash
set -euo pipefail

# link_in NAME SOURCES...: a static library, so that the package does not depend on it.
link_in() (
    mkdir "objects-$1" && cd "objects-$1"
    # shellcheck disable=SC2086
    $CC $CFLAGS -fPIC -DSUFFIX= -c "${@:2}"
    $AR rcs "../lib$1.a" ./*.o
)
link_in erfa "$PWD"/erfa/src/{cal2jd,dat,erfadatextra,gmst82,anp,jd2cal}.c
touch libb2/src/config.h
link_in b2 "$PWD/libb2/src/blake2b-ref.c"

# The toolkit's own list has cards that are too old.
export CUDAARCHS=$CARDS CMAKE_GENERATOR=Ninja
CMAKE_ARGS="${CMAKE_ARGS:-} -DCHIRPSIEVE_CUDA=$WITH_CUDA -DCHIRPSIEVE_LAL_PREFIX=$PREFIX
    -DERFA_INCLUDE_DIR=$PWD/erfa/src -DERFA_LIBRARY=$PWD/liberfa.a
    -DBLAKE2_INCLUDE_DIR=$PWD/libb2/src -DBLAKE2_LIBRARY=$PWD/libb2.a" \
    "$PYTHON" -m pip install . --no-deps --no-build-isolation --verbose \
    --config-settings=build-dir=build
cmake --install build --prefix "$PREFIX"
