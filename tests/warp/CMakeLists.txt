if(NOT GTest_FOUND OR NOT LANEWISE_PTX_FLAGS)
  return()
endif()

add_library(warp_simulator STATIC simulator.cpp)
target_include_directories(warp_simulator PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
set_target_properties(warp_simulator PROPERTIES POSITION_INDEPENDENT_CODE TRUE)

foreach(name declined instructions ordering)
  lanewise_register_test(warp.${name} compile "${PROJECT_SOURCE_DIR}/tests/compiler/check" "${LANEWISE_LLVM_BIN_DIR}"
    "${LANEWISE_PLUGIN_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/${name}.input")
endforeach()

# Its .cpu test runs the pass's output in the simulator, and its .cuda test on a GPU.
lanewise_add_test(NAME warp NO_PRECOMPILE SOURCES esimd_test.cpp random_kernels_test.cpp
  FLAGS -Xclang -mllvm -Xclang -lanewise-simulate-warps LIBRARIES $<TARGET_FILE:warp_simulator> -lboost_context)
