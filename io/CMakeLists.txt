find_package(HDF5 REQUIRED COMPONENTS C)
find_path(LIBCONFIG_INCLUDE_DIR libconfig.h REQUIRED)
find_library(LIBCONFIG_LIBRARY config REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(chirpsieve_io STATIC ${sources})
target_include_directories(chirpsieve_io SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS} ${LIBCONFIG_INCLUDE_DIR})
target_link_libraries(chirpsieve_io PUBLIC chirpsieve_lib ${HDF5_C_LIBRARIES} ${LIBCONFIG_LIBRARY})
target_include_directories(chirpsieve_io SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
target_include_directories(chirpsieve_io SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR})
target_link_libraries(chirpsieve_io PUBLIC ${JANSSON_LIBRARY})

add_custom_target(chirpsieve_build_version BYPRODUCTS build_version.h
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/build_version.h
          -P ${PROJECT_SOURCE_DIR}/cmake/build_version.cmake VERBATIM)
add_dependencies(chirpsieve_io chirpsieve_build_version)
target_include_directories(chirpsieve_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

find_package(ZLIB REQUIRED)
find_package(EXPAT REQUIRED)
target_link_libraries(chirpsieve_io PUBLIC ZLIB::ZLIB EXPAT::EXPAT)

option(CHIRPSIEVE_FRAMEL "Read .gwf frames where libframel is found" ON)
if(CHIRPSIEVE_FRAMEL)
  find_path(FRAMEL_INCLUDE_DIR FrameL.h PATH_SUFFIXES framel)
  find_library(FRAMEL_LIBRARY framel)
endif()
if(CHIRPSIEVE_FRAMEL AND FRAMEL_INCLUDE_DIR AND FRAMEL_LIBRARY)
  # Only this file sees the folder, which in a conda environment may hold another HDF5.
  set_source_files_properties(strain/frame_format.c PROPERTIES
    COMPILE_DEFINITIONS CS_HAVE_FRAMEL COMPILE_OPTIONS "-idirafter${FRAMEL_INCLUDE_DIR}")
  target_link_libraries(chirpsieve_io PUBLIC ${FRAMEL_LIBRARY})
else()
  message(STATUS "Building without libframel: chirpsieve will not read .gwf frames")
endif()
target_link_libraries(chirpsieve_io PUBLIC resolv rt) # for base64 and, before glibc 2.34, aio
