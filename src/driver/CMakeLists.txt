if(LANEWISE_HAVE_LLVM)
  set(default_compiler "${LANEWISE_CLANG}")
else()
  set(default_compiler "${CMAKE_CXX_COMPILER}")
endif()

add_executable(lanewise_driver
  command.cpp icpx_flags.cpp main.cpp options.cpp process.cpp response_files.cpp toolchain.cpp)
target_compile_definitions(lanewise_driver PRIVATE
  LANEWISE_VERSION="${PROJECT_VERSION}"
  LANEWISE_DEFAULT_COMPILER="${default_compiler}"
  LANEWISE_PLUGIN_CLANG="${LANEWISE_CLANG}")
# One translation unit parses the standard library once instead of seven times.
set_target_properties(lanewise_driver PROPERTIES
  OUTPUT_NAME lanewise++ RUNTIME_OUTPUT_DIRECTORY "${LANEWISE_BIN_DIR}" UNITY_BUILD ON
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
install(TARGETS lanewise_driver DESTINATION bin)

lanewise_add_program(NAME lanewise_ls OUTPUT "${LANEWISE_BIN_DIR}/lanewise-ls" CPU_ONLY SOURCES list_devices.cpp
  FLAGS "-DLANEWISE_VERSION=\"${PROJECT_VERSION}\"")
install(PROGRAMS "${LANEWISE_BIN_DIR}/lanewise-ls" DESTINATION bin)
