# PYTHONPATH=build/python imports the package from the build tree.
set(staged ${CMAKE_CURRENT_BINARY_DIR}/chirpsieve)
file(MAKE_DIRECTORY ${staged})
file(GLOB modules CONFIGURE_DEPENDS chirpsieve/*.py)
foreach(source IN LISTS modules ITEMS ${PROJECT_SOURCE_DIR}/include/chirpsieve.h
                                      ${PROJECT_BINARY_DIR}/lib/libchirpsieve.so)
  get_filename_component(name ${source} NAME)
  file(CREATE_LINK ${source} ${staged}/${name} SYMBOLIC)
endforeach()

# What a wheel holds beside the modules. It can hold no links.
if(SKBUILD)
  set(for_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
  set(share ${SKBUILD_DATA_DIR}/share)
  install(TARGETS chirpsieve DESTINATION ${SKBUILD_SCRIPTS_DIR} ${for_wheel})
  set_target_properties(chirpsieve_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  install(PROGRAMS $<TARGET_FILE:chirpsieve_shared> DESTINATION chirpsieve RENAME libchirpsieve.so
          ${for_wheel})
  install(FILES ../include/chirpsieve.h DESTINATION chirpsieve ${for_wheel})
  install(FILES ${PROJECT_BINARY_DIR}/packaging/chirpsieve.1 DESTINATION ${share}/man/man1
          ${for_wheel})
  install(DIRECTORY ../configs ../slurm ../examples DESTINATION ${share}/chirpsieve
          USE_SOURCE_PERMISSIONS ${for_wheel})
endif()
