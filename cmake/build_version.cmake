# Run at every build: writes OUTPUT, and leaves it untouched unless the revision has changed.
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12
                  OUTPUT_VARIABLE revision OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT revision)
  set(revision unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT
     "#define CS_BUILD_VERSION \"${VERSION}\"\n#define CS_BUILD_REVISION \"${revision}\"\n")
