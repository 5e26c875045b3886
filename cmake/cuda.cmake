# Enables CUDA where CHIRPSIEVE_CUDA asks for it and the toolkit is found.
if(CHIRPSIEVE_CUDA)
  foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES ITEMS $ENV{CUDAARCHS})
    if(architecture MATCHES "^([0-9]+)" AND CMAKE_MATCH_1 LESS 75)
      message(FATAL_ERROR "CUDA architecture ${architecture}: the GPU back end needs 75 or later; "
                          "for older cards, configure with -DCHIRPSIEVE_CUDA=OFF")
    endif()
  endforeach()
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(CHIRPSIEVE_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Newer cards compile the last entry's PTX when the program starts.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPU architectures")
  endif()
  enable_language(CUDA)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.0)
    message(WARNING "CUDA ${CMAKE_CUDA_COMPILER_VERSION} is older than 12.0, the oldest known to "
                    "work; if the build fails, use a newer toolkit or -DCHIRPSIEVE_CUDA=OFF")
  endif()
else()
  message(STATUS "Building without CUDA: chirpsieve will run on the CPU only")
endif()
