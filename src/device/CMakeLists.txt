# The GPU's bodies of the built-ins, as bitcode. clang alone builds it: no CUDA toolkit is needed.
set(flags --target=nvptx64-nvidia-cuda -march=sm_80 -Xclang -target-feature -Xclang +ptx78 -nogpulib
          -std=c++17 -O2 -ffreestanding -fconvergent-functions -fno-exceptions -nostdinc ${LANEWISE_WARNINGS}
          "-I${CMAKE_CURRENT_SOURCE_DIR}/freestanding" "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/src")

foreach(name barriers libc slm warp work_item)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp")
  set(part "${CMAKE_CURRENT_BINARY_DIR}/${name}.bc")
  add_custom_command(OUTPUT "${part}"
    COMMAND "${LANEWISE_CLANG}" ${flags} -MD -MF "${part}.d" -emit-llvm -c "${source}" -o "${part}"
    DEPENDS "${source}" DEPFILE "${part}.d" VERBATIM)
  lanewise_describe_source("${source}" ${flags})
  list(APPEND parts "${part}")
endforeach()

add_custom_command(OUTPUT "${LANEWISE_PLUGIN_DIR}/device.bc"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${LANEWISE_PLUGIN_DIR}"
  COMMAND "${LANEWISE_LLVM_BIN_DIR}/llvm-link" ${parts} -o "${LANEWISE_PLUGIN_DIR}/device.bc"
  DEPENDS ${parts} VERBATIM)
add_custom_target(lanewise_device ALL DEPENDS "${LANEWISE_PLUGIN_DIR}/device.bc")
