# The baselines are AVX2 with OpenMP.
file(STRINGS /proc/cpuinfo avx2 REGEX "^flags.* avx2 " LIMIT_COUNT 1)
if(LANEWISE_HAVE_LLVM)
  execute_process(COMMAND "${LANEWISE_CLANG}" -fopenmp -fsyntax-only -include omp.h -x c++ /dev/null
    RESULT_VARIABLE openmp_missing ERROR_QUIET)
endif()
if(NOT avx2 OR openmp_missing)
  message(STATUS "Lanewise: the CPU benchmarks need AVX2 and OpenMP (libomp-22-dev), and are left out")
  return()
endif()

lanewise_add_program(NAME cpu_bench CPU_ONLY SOURCES cpu/main.cpp cpu/baselines.cpp harness.cpp FLAGS -fopenmp)
lanewise_register_test(bench.cpu_outputs cpu env LANEWISE_DEVICE=cpu "${CMAKE_CURRENT_BINARY_DIR}/bin/cpu_bench" --check-only)
