find_package(HDF5 REQUIRED COMPONENTS C)
find_path(LIBCONFIG_INCLUDE_DIR libconfig.h REQUIRED)
find_library(LIBCONFIG_LIBRARY config REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(chirpsieve_io STATIC ${sources})
target_include_directories(chirpsieve_io SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS} ${LIBCONFIG_INCLUDE_DIR})
target_link_libraries(chirpsieve_io PUBLIC chirpsieve_lib ${HDF5_C_LIBRARIES} ${LIBCONFIG_LIBRARY})
