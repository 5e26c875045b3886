find_package(MPI REQUIRED COMPONENTS C)

# Everything but main() is a library, so that tests can call it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(chirpsieve_app STATIC ${sources})
target_link_libraries(chirpsieve_app PUBLIC chirpsieve_io MPI::MPI_C)

add_executable(chirpsieve main.c)
target_link_libraries(chirpsieve PRIVATE chirpsieve_app)
set_target_properties(chirpsieve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
