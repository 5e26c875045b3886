file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chirpsieve_api OBJECT ${sources})
target_link_libraries(chirpsieve_api PUBLIC chirpsieve_io)

# The public library: the linker takes what the interface needs, and exports nothing else.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(chirpsieve_shared SHARED)
target_link_libraries(chirpsieve_shared PRIVATE chirpsieve_api)
target_link_options(chirpsieve_shared PRIVATE LINKER:--version-script=${exports})
target_include_directories(chirpsieve_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(chirpsieve_shared PROPERTIES OUTPUT_NAME chirpsieve LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
