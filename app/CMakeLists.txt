find_package(MPI REQUIRED COMPONENTS C)

# Everything but main() is a library, so that tests can call it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(chirpsieve_app STATIC ${sources})
target_link_libraries(chirpsieve_app PUBLIC chirpsieve_io MPI::MPI_C)

if(CHIRPSIEVE_CUDA AND CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit REQUIRED)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
    target_compile_definitions(chirpsieve_app PRIVATE CS_HAVE_NCCL)
    target_include_directories(chirpsieve_app SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
    target_link_libraries(chirpsieve_app PRIVATE ${NCCL_LIBRARY} CUDA::cudart_static)
  else()
    message(STATUS "Building without NCCL: --exchange nccl will be refused")
  endif()
endif()

add_executable(chirpsieve main.c)
target_link_libraries(chirpsieve PRIVATE chirpsieve_app)
set_target_properties(chirpsieve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
