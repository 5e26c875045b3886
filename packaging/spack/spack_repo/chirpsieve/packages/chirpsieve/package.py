"""For Spack 1.0 or later, from the last commit of the checkout that holds this file:

spack repo add packaging/spack/spack_repo/chirpsieve
spack install chirpsieve +cuda cuda_arch=90
"""

import os
from pathlib import Path

from spack.package import (
    Executable,
    depends_on,
    extends,
    install_tree,
    resource,
    run_after,
    run_before,
    variant,
    version,
    working_dir,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Chirpsieve(CMakePackage, CudaPackage):  # type: ignore[misc]
    """Matched-filter search for gravitational waves, on GPUs and CPUs."""

    git = Path(__file__).resolve().parents[6].as_uri()
    version("main", branch="main")

    variant("python", default=True, description="Install the Python package")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("cmake@3.22:", type="build")
    depends_on("cuda@12:", when="+cuda")
    depends_on("erfa")
    depends_on("expat")
    depends_on("fftw precision=float,double")
    depends_on("gnuplot", type="run")
    depends_on("hdf5@1.10.7: ~mpi")
    depends_on("jansson")
    depends_on("libconfig")
    depends_on("mpi")
    depends_on("xxhash")
    depends_on("zlib-api")

    extends("python", when="+python")
    depends_on("python@3.10:", when="+python")
    depends_on("py-cffi@1.15:", type="run", when="+python")
    depends_on("py-matplotlib@3.5:", type="run", when="+python")
    depends_on("py-numpy@1.22:", type="run", when="+python")

    # Spack has no package of it, and one of its files is enough.
    resource(
        name="libb2",
        url="https://deb.debian.org/debian/pool/main/libb/libb2/libb2_0.98.1.orig.tar.gz",
        sha256="10053dbc2fa342516b780a6bbf6e7b2a2360b8d49c5ac426936bf3df82526732",
        placement="libb2",
    )

    @property
    def blake2_folder(self) -> str:
        return os.path.join(self.stage.source_path, "libb2", "src")

    @run_before("cmake")  # type: ignore[untyped-decorator]
    def build_blake2(self) -> None:
        with working_dir(self.blake2_folder):
            Path("config.h").touch()
            Executable(os.environ["CC"])("-O2", "-fPIC", "-DSUFFIX=", "-c", "blake2b-ref.c")
            Executable("ar")("rcs", "libb2.a", "blake2b-ref.o")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("BUILD_TESTING", False),
            self.define("CMAKE_INSTALL_LIBDIR", "lib"),
            self.define_from_variant("CHIRPSIEVE_CUDA", "cuda"),
            self.define("BLAKE2_INCLUDE_DIR", self.blake2_folder),
            self.define("BLAKE2_LIBRARY", os.path.join(self.blake2_folder, "libb2.a")),
        ]
        if self.spec.satisfies("+cuda") and not self.spec.satisfies("cuda_arch=none"):
            cards = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", cards))
        return arguments

    @run_after("install", when="+python")  # type: ignore[untyped-decorator]
    def install_python_package(self) -> None:
        folder = Path(self.prefix, self.spec["python"].package.platlib, "chirpsieve")
        install_tree(os.path.join(self.stage.source_path, "python", "chirpsieve"), str(folder))
        for name in ("lib/libchirpsieve.so", "include/chirpsieve.h"):
            (folder / Path(name).name).symlink_to(Path(self.prefix, name))
