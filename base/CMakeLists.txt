find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chirpsieve_base STATIC ${sources})
target_link_libraries(chirpsieve_base PUBLIC Threads::Threads m)
