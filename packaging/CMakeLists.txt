include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_executable(chirpsieve_describe describe.c)
target_link_libraries(chirpsieve_describe PRIVATE chirpsieve_app)
add_custom_command(OUTPUT chirpsieve.1 chirpsieve.bash
  COMMAND chirpsieve_describe manual > chirpsieve.1
  COMMAND ${CMAKE_COMMAND} -E cat ${CMAKE_CURRENT_SOURCE_DIR}/completion.bash > chirpsieve.bash
  COMMAND chirpsieve_describe completion >> chirpsieve.bash
  DEPENDS chirpsieve_describe completion.bash VERBATIM)
add_custom_target(chirpsieve_manual DEPENDS chirpsieve.1 chirpsieve.bash)
# Building the program alone is then enough to install.
add_dependencies(chirpsieve chirpsieve_manual chirpsieve_shared)

# CUDA, and whatever a cluster's modules provide, lie outside the loader's own path.
set_target_properties(chirpsieve chirpsieve_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(chirpsieve_shared PROPERTIES EXPORT_NAME chirpsieve)
install(TARGETS chirpsieve)
install(TARGETS chirpsieve_shared EXPORT chirpsieve INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/include/chirpsieve.h TYPE INCLUDE)

# A PyCBC workflow knows its jobs by this name. The link stays off the PATH, where PyCBC's own may be.
set(job_folder ${CMAKE_INSTALL_LIBEXECDIR}/chirpsieve)
file(RELATIVE_PATH job_to_program ${CMAKE_INSTALL_FULL_LIBEXECDIR}/chirpsieve
     ${CMAKE_INSTALL_FULL_BINDIR}/chirpsieve)
file(CREATE_LINK ${job_to_program} ${CMAKE_CURRENT_BINARY_DIR}/pycbc_inspiral SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pycbc_inspiral DESTINATION ${job_folder})

set(built ${CMAKE_CURRENT_BINARY_DIR})
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/chirpsieve)
install(EXPORT chirpsieve NAMESPACE chirpsieve:: FILE chirpsieve-config.cmake
        DESTINATION ${cmake_folder})
write_basic_package_version_file(chirpsieve-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${built}/chirpsieve-config-version.cmake DESTINATION ${cmake_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(chirpsieve.pc.in chirpsieve.pc @ONLY)
install(FILES ${built}/chirpsieve.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES ${built}/chirpsieve.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${built}/chirpsieve.bash RENAME chirpsieve
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY ../configs ../slurm ../condor ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/chirpsieve
        USE_SOURCE_PERMISSIONS)
install(DIRECTORY ../docs TYPE DOC)
install(FILES ../README.md TYPE DOC OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR chirpsieve)
set(CPACK_PACKAGE_CONTACT "The chirpsieve project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "Searches detector strain for compact binaries on CPUs and GPUs, alone or under\nMPI, and finds candidates across detectors. Includes the filtering library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot")
include(CPack)
