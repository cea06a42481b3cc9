# Answers only for lanewise++, so that a build with icpx goes on to find Intel's own package.

execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --version OUTPUT_VARIABLE version ERROR_QUIET)
if(version MATCHES "^lanewise\\+\\+")
  # The release of DPC++ whose interface Lanewise follows.
  set(PACKAGE_VERSION 2025.3)
  if(NOT PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
    set(PACKAGE_VERSION_COMPATIBLE TRUE)
  endif()
else()
  set(PACKAGE_VERSION "Lanewise's, which needs CXX=lanewise++")
  set(PACKAGE_VERSION_UNSUITABLE TRUE)
endif()
