if(NOT LANEWISE_PTX_FLAGS OR NOT EXISTS "${LANEWISE_LLVM_BIN_DIR}/FileCheck")
  message(STATUS "Lanewise: the plugin or FileCheck is missing, so there are no compiler tests")
  return()
endif()

file(GLOB inputs CONFIGURE_DEPENDS *.input)
foreach(input IN LISTS inputs)
  cmake_path(GET input STEM name)
  lanewise_register_test(compiler.${name} compile
    "${CMAKE_CURRENT_SOURCE_DIR}/check" "${LANEWISE_LLVM_BIN_DIR}" "${LANEWISE_PLUGIN_DIR}" "${input}")
endforeach()
