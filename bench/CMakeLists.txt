set(LANEWISE_BENCH_CPU_ARCH "" CACHE STRING "The -march that benchmarks are built with, if not this machine's")
set(processor_flags)
if(LANEWISE_BENCH_CPU_ARCH)
  # Only the instructions are limited: both sides are still tuned for the machine, as they are by default.
  set(processor_flags -march=${LANEWISE_BENCH_CPU_ARCH} -mtune=native)
endif()

# The kernels are slow to compile, so every program here links the same objects.
set(problem_objects)
foreach(source problems/floating_point.cpp problems/integer.cpp problems/matrix.cpp table.cpp)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/problems.dir/${source}.o")
  cmake_path(ABSOLUTE_PATH source)
  # LLVM may decline a `#pragma unroll` whose result would be very large.
  lanewise_compile("${source}" "${object}"
    FLAGS --header-warnings ${LANEWISE_WARNINGS} -Wno-pass-failed ${processor_flags} ${LANEWISE_PTX_FLAGS})
  lanewise_describe_sycl_source("${source}")
  list(APPEND problem_objects "${object}")
endforeach()
add_custom_target(bench_problems DEPENDS ${problem_objects})

function(lanewise_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OBJECTS;FLAGS")
  lanewise_add_program(NAME ${name} OBJECTS ${problem_objects} ${arg_OBJECTS}
    FLAGS ${processor_flags} ${arg_FLAGS} ${arg_UNPARSED_ARGUMENTS})
  add_dependencies(${name} bench_problems)
endfunction()

lanewise_add_benchmark(bench_check SOURCES problems/check.cpp)
set(bench_check "${CMAKE_CURRENT_BINARY_DIR}/bin/bench_check")
lanewise_register_test(bench.kernels.cpu cpu env LANEWISE_DEVICE=cpu "${bench_check}")
if(LANEWISE_PTX_FLAGS)
  lanewise_register_test(bench.kernels.cuda cuda "${LANEWISE_TEST_SUPPORT}/run_on_gpu" "${bench_check}")
  lanewise_register_test(bench.kernels.ptxas ptxas "${LANEWISE_TEST_SUPPORT}/assemble_ptx" "${bench_check}")
  include(gpu/GpuBench.cmake)
endif()
# bench/peer/compare builds these itself. This only keeps them compiling.
lanewise_register_test(bench.peer_sources compile "${LANEWISE_DRIVER}" -fsyntax-only ${LANEWISE_WARNINGS}
  "${CMAKE_CURRENT_SOURCE_DIR}/peer/one_kernel.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/peer/plain_sycl.cpp")
lanewise_add_program(NAME bench_endurance SOURCES runtime/endurance.cpp)
include(cpu/CpuBench.cmake)
include(check/CheckBench.cmake)
