option(CHIRPSIEVE_LAL "Offer LALSimulation's waveforms where it is found" ON)
set(CHIRPSIEVE_LAL_PREFIX "" CACHE PATH "Where LALSimulation is installed, such as a conda environment")
if(CHIRPSIEVE_LAL)
  find_path(LAL_INCLUDE_DIR lal/LALSimInspiral.h
            HINTS ${CHIRPSIEVE_LAL_PREFIX} ENV CONDA_PREFIX PATH_SUFFIXES include)
  find_library(LAL_LIBRARY lalsimulation
               HINTS ${CHIRPSIEVE_LAL_PREFIX} ENV CONDA_PREFIX PATH_SUFFIXES lib)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(CHIRPSIEVE_LAL AND LAL_INCLUDE_DIR AND LAL_LIBRARY)
  list(FILTER sources EXCLUDE REGEX "/lal_library_absent\\.c$")
  # Searched last, so that the environment's other headers do not hide the system's.
  set_source_files_properties(waveform/lal_library.c PROPERTIES
    COMPILE_DEFINITIONS CS_LAL_LIBRARY="${LAL_LIBRARY}"
    COMPILE_OPTIONS "-idirafter${LAL_INCLUDE_DIR}")
elseif(CHIRPSIEVE_LAL AND CHIRPSIEVE_LAL_PREFIX)
  message(FATAL_ERROR "${CHIRPSIEVE_LAL_PREFIX} lacks LALSimulation: install liblalsimulation there")
else()
  list(FILTER sources EXCLUDE REGEX "/lal_library\\.c$")
  message(STATUS "Building without LALSimulation: the models are SPAtmplt, TaylorF2, TaylorF2Ecc and IMRPhenomD")
endif()

# Lets its loops vectorise; a GPU waits for it in every unit.
set_source_files_properties(screen/cascade.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

find_path(ERFA_INCLUDE_DIR erfa.h REQUIRED)
find_library(ERFA_LIBRARY erfa REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(BLAKE2_INCLUDE_DIR blake2.h REQUIRED)
find_library(BLAKE2_LIBRARY b2 REQUIRED)

add_library(chirpsieve_lib STATIC ${sources})
target_include_directories(chirpsieve_lib SYSTEM PRIVATE ${ERFA_INCLUDE_DIR} ${BLAKE2_INCLUDE_DIR}
                           ${XXHASH_INCLUDE_DIR})
target_link_libraries(chirpsieve_lib PUBLIC
  chirpsieve_kernels ${ERFA_LIBRARY} ${BLAKE2_LIBRARY} ${CMAKE_DL_LIBS})
