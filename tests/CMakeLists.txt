find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

set(CHIRPSIEVE_REFERENCE ${PROJECT_SOURCE_DIR}/../shared/reference CACHE PATH
    "Real strain, banks and PyCBC's answers; tests that need them skip where they are absent")
set(CHIRPSIEVE_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, h5py and scipy")

# A test named test_device_* runs once on each back end; without a GPU the second run is skipped.
function(register_test name label)
  set(devices cpu)
  if(name MATCHES "test_device_")
    list(APPEND devices gpu)
  endif()
  foreach(device IN LISTS devices)
    add_test(NAME ${name}.${device} COMMAND ${ARGN})
    set(environment CHIRPSIEVE_TEST_DEVICE=${device} CHIRPSIEVE_REFERENCE=${CHIRPSIEVE_REFERENCE}
        CHIRPSIEVE_PROGRAM=$<TARGET_FILE:chirpsieve> PYTHONDONTWRITEBYTECODE=1
        OMP_WAIT_POLICY=passive)
    set_tests_properties(${name}.${device} PROPERTIES
      LABELS "${label};${device}" SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT "${environment}")
  endforeach()
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(chirpsieve_test_support STATIC ${support_sources} $<TARGET_OBJECTS:chirpsieve_api>)
target_include_directories(chirpsieve_test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(chirpsieve_test_support PUBLIC chirpsieve_app ${CMOCKA_LIBRARY})

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE chirpsieve_test_support)
  register_test(${name} unit ${name})
endforeach()
target_link_options(test_device_out_of_memory PRIVATE
                    LINKER:--wrap=calloc,--wrap=posix_memalign,--wrap=free)

file(GLOB command_tests CONFIGURE_DEPENDS commands/test_*.py)
foreach(source IN LISTS command_tests)
  get_filename_component(name ${source} NAME_WE)
  register_test(commands.${name} commands
                ${CHIRPSIEVE_TEST_PYTHON} -m pytest -q -rs -p no:cacheprovider ${source})
endforeach()

foreach(example IN ITEMS find_chirp search_strain)
  add_executable(${example} ${PROJECT_SOURCE_DIR}/examples/${example}.c)
  target_link_libraries(${example} PRIVATE chirpsieve_shared m)
endforeach()

foreach(header IN ITEMS released current)
  add_executable(first_client_${header} released/first_client.c)
  target_link_libraries(first_client_${header} PRIVATE chirpsieve_shared m)
  register_test(first_client_${header} unit first_client_${header})
endforeach()
target_include_directories(first_client_released BEFORE PRIVATE released)

# No two headers may give one name two meanings. The CPU kernels' own are private to their folders.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ../api/*.h ../app/*.h ../base/*.h ../include/*.h ../io/*.h ../kernels/*.h ../lib/*.h)
list(FILTER headers EXCLUDE REGEX "^kernels/cpu/.*/")
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT every_header.c CONTENT "${includes}")
add_library(every_header OBJECT ${CMAKE_CURRENT_BINARY_DIR}/every_header.c)
target_link_libraries(every_header PRIVATE chirpsieve_app)

# Every build compiles the fuzz target, so that it cannot fall behind; only clang can link it.
option(CHIRPSIEVE_FUZZ "Link the fuzz target with libFuzzer; tests/fuzz/run sets this" OFF)
if(CHIRPSIEVE_FUZZ)
  add_executable(fuzz_parsers fuzz/fuzz_parsers.c)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
  foreach(layer chirpsieve_base chirpsieve_lib chirpsieve_io chirpsieve_app)
    target_compile_options(${layer} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
else()
  add_library(fuzz_parsers OBJECT fuzz/fuzz_parsers.c)
endif()
target_link_libraries(fuzz_parsers PRIVATE chirpsieve_app)
