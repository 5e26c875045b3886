file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(chirpsieve_lib STATIC ${sources})
target_link_libraries(chirpsieve_lib PUBLIC chirpsieve_kernels)
