# Gives Lanewise::sycl to a project that has taken Lanewise by FetchContent or add_subdirectory.

include(package/LanewiseTarget)
lanewise_define_target("${PROJECT_BINARY_DIR}" "${LANEWISE_CLANG}" ${LANEWISE_HAVE_CHECKER})

add_dependencies(Lanewise::sycl lanewise_static lanewise_shared)
if(LANEWISE_CHECK)
  add_dependencies(Lanewise::sycl lanewise_check_static lanewise_check_shared)
endif()
if(LANEWISE_CODE_PATH STREQUAL "tuned")
  # Compilations wait for a custom target, but not for a library.
  add_custom_target(lanewise_compiler_files)
  add_dependencies(lanewise_compiler_files ${LANEWISE_PLUGIN_TARGETS})
  add_dependencies(Lanewise::sycl lanewise_compiler_files)
endif()

# Only what the project's own targets need is built, and nothing is installed with them.
if(NOT LANEWISE_BUILD_TESTS)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()
