cuda: [none]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
# The newest that CUDA 12.9 takes.
c_compiler_version: [14]
cxx_compiler_version: [14]
