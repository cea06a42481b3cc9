lanewise_add_test(NAME vector_portable SOURCES portable_test.cpp VARIANTS cpu_only)
if(NOT LANEWISE_HAVE_LLVM)
  return()
endif()

set(native_tests native_elementwise_test.cpp native_rearrange_test.cpp native_serial_test.cpp long_vectors_test.cpp
  dpas_test.cpp)
lanewise_add_test(NAME vector_native SOURCES ${native_tests} kernel_loop_test.cpp lookups_test.cpp turns_test.cpp
  VARIANTS cpu_only)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  lanewise_add_test(NAME vector_sse2 SOURCES ${native_tests} FLAGS -march=x86-64 NO_PRECOMPILE VARIANTS cpu_only)
  # Elsewhere AVX2 is either native or missing. Zen 3 has a dpas of its own.
  file(STRINGS /proc/cpuinfo avx512 REGEX "^flags.* avx512f " LIMIT_COUNT 1)
  if(avx512)
    lanewise_add_test(NAME vector_avx2 SOURCES ${native_tests} FLAGS -march=x86-64-v3 -mtune=znver3 NO_PRECOMPILE
      VARIANTS cpu_only)
  endif()
  include(AArch64.cmake)
endif()
