find_package(OpenMP REQUIRED COMPONENTS C)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_DOUBLE_LIBRARY fftw3 REQUIRED)
find_library(FFTW_SINGLE_LIBRARY fftw3f REQUIRED)
find_library(FFTW_DOUBLE_THREADS_LIBRARY fftw3_threads REQUIRED)
find_library(FFTW_SINGLE_THREADS_LIBRARY fftw3f_threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c cpu/*.c)
add_library(chirpsieve_kernels STATIC ${sources})
target_include_directories(chirpsieve_kernels SYSTEM PUBLIC ${FFTW_INCLUDE_DIR})
target_link_libraries(chirpsieve_kernels PUBLIC
  chirpsieve_base ${FFTW_SINGLE_THREADS_LIBRARY} ${FFTW_DOUBLE_THREADS_LIBRARY}
  ${FFTW_SINGLE_LIBRARY} ${FFTW_DOUBLE_LIBRARY} OpenMP::OpenMP_C)

# The CPU kernels are compiled once for each instruction set; cpu/device.c picks one at run time.
file(GLOB simd_sources CONFIGURE_DEPENDS cpu/*/*.c)
function(add_simd_variant name)
  add_library(chirpsieve_${name} OBJECT ${simd_sources})
  target_compile_definitions(chirpsieve_${name} PRIVATE CS_SIMD=${name})
  target_compile_options(chirpsieve_${name} PRIVATE -ffp-contract=fast -fno-trapping-math ${ARGN})
  target_include_directories(chirpsieve_${name} SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(chirpsieve_${name} PRIVATE OpenMP::OpenMP_C)
  target_sources(chirpsieve_kernels PRIVATE $<TARGET_OBJECTS:chirpsieve_${name}>)
endfunction()
add_simd_variant(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_simd_variant(avx2 -mavx2 -mfma)
  add_simd_variant(avx512 -mavx2 -mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl
                   -mprefer-vector-width=512)
endif()

if(CHIRPSIEVE_CUDA AND CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit REQUIRED)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
  add_library(chirpsieve_cuda OBJECT ${cuda_sources})
  set_target_properties(chirpsieve_cuda PROPERTIES CUDA_STANDARD 17)
  target_compile_options(chirpsieve_cuda PRIVATE -Xcompiler=-Wall,-Wextra
    $<$<BOOL:${CHIRPSIEVE_WERROR}>:-Werror=all-warnings -Xcompiler=-Werror>)
  target_sources(chirpsieve_kernels PRIVATE $<TARGET_OBJECTS:chirpsieve_cuda>)
  target_compile_definitions(chirpsieve_kernels PUBLIC CS_HAVE_CUDA)
  target_link_libraries(chirpsieve_kernels PUBLIC CUDA::cudart_static CUDA::cufft stdc++)
  set_target_properties(chirpsieve_kernels PROPERTIES LINKER_LANGUAGE C)
endif()
