# Registers GoogleTest programs, built through lanewise++, with CTest.

find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "Lanewise: GoogleTest (libgtest-dev) is missing, so there are no tests")
endif()

set(LANEWISE_TEST_SUPPORT "${PROJECT_SOURCE_DIR}/tests/support")

# Debian's name comes first, as that pytest sees Debian's NumPy.
find_program(LANEWISE_PYTEST_PROGRAM NAMES pytest-3 pytest)
set(LANEWISE_PYTEST)
if(LANEWISE_PYTEST_PROGRAM)
  set(LANEWISE_PYTEST env PYTHONDONTWRITEBYTECODE=1 "${LANEWISE_PYTEST_PROGRAM}" -q -rs -p no:cacheprovider)
endif()

# A test that exits with 77 shows as skipped.
function(lanewise_register_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

function(lanewise_register_skipped_test name label reason)
  lanewise_register_test(${name} ${label} sh -c [[echo "skipped: $0" && exit 77]] "${reason}")
endfunction()

# Registers name.cuda, which runs the command after `program` on a GPU, and name.ptxas, which assembles the
# program's PTX. Without the plugin there are neither.
function(lanewise_register_gpu_tests name program)
  if(LANEWISE_PTX_FLAGS)
    lanewise_register_test(${name}.cuda cuda "${LANEWISE_TEST_SUPPORT}/run_on_gpu" ${ARGN})
    lanewise_register_test(${name}.ptxas ptxas "${LANEWISE_TEST_SUPPORT}/assemble_ptx" "${program}")
  endif()
endfunction()

# Runs a file of pytest tests, with the NAME=VALUE arguments after it as their environment.
function(lanewise_register_pytest name label file)
  if(LANEWISE_PYTEST)
    lanewise_register_test(${name} ${label} env ${ARGN} ${LANEWISE_PYTEST} "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  else()
    lanewise_register_skipped_test(${name} ${label} "pytest is not installed")
  endif()
endfunction()

# lanewise_add_test(NAME name SOURCES file... [FLAGS flag...] [LIBRARIES argument...] [VARIANTS variant...]
#                   [NO_PRECOMPILE])
#
# Builds one program with PTX embedded, and registers name.cpu, name.cuda and name.ptxas. The variants are:
#   cpu_only  leave out the PTX, and with it name.cuda and name.ptxas
#   gxx       also build with g++, as name_gxx
#   O0        also build with -O0 -g, as name_O0
# NO_PRECOMPILE is for sources that must not see sycl.hpp and gtest.h before their first line.
function(lanewise_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "NO_PRECOMPILE" "NAME" "SOURCES;FLAGS;LIBRARIES;VARIANTS")
  set(unknown ${arg_VARIANTS})
  list(REMOVE_ITEM unknown cpu_only gxx O0)
  if(unknown OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lanewise_add_test: unknown '${unknown}${arg_UNPARSED_ARGUMENTS}'")
  endif()

  set(cpu_only FALSE)
  if("cpu_only" IN_LIST arg_VARIANTS OR NOT LANEWISE_PTX_FLAGS)
    set(cpu_only TRUE)
  endif()
  lanewise_add_test_variant(${arg_NAME} ${cpu_only})
  if("O0" IN_LIST arg_VARIANTS)
    lanewise_add_test_variant(${arg_NAME}_O0 ${cpu_only} -O0 -g)
  endif()
  # Without LLVM, the main variant is already the portable one.
  if("gxx" IN_LIST arg_VARIANTS AND LANEWISE_HAVE_LLVM)
    lanewise_add_test_variant(${arg_NAME}_gxx TRUE --compiler=g++)
  endif()
endfunction()

# Reads the arguments of the calling lanewise_add_test.
function(lanewise_add_test_variant name cpu_only)
  set(options)
  if(NOT arg_NO_PRECOMPILE)
    list(APPEND options PRECOMPILE "${LANEWISE_TEST_SUPPORT}/precompiled.hpp")
  endif()
  if(cpu_only)
    list(APPEND options CPU_ONLY)
  endif()
  lanewise_add_program(NAME ${name} ${options} SOURCES ${arg_SOURCES} FLAGS ${arg_FLAGS} ${ARGN}
    LIBRARIES ${arg_LIBRARIES} $<TARGET_FILE:GTest::gtest_main> $<TARGET_FILE:GTest::gtest>)

  set(program "${CMAKE_CURRENT_BINARY_DIR}/bin/${name}")
  lanewise_register_test(${name}.cpu cpu env LANEWISE_DEVICE=cpu "${program}")
  if(NOT cpu_only)
    lanewise_register_gpu_tests(${name} "${program}" "${program}")
  endif()
endfunction()

# lanewise_add_compile_failure_test(NAME name SOURCE file [FLAGS flag...])
#
# Checks in one -fsyntax-only run that each `// error: TEXT` comment in the file is matched by an error.
function(lanewise_add_compile_failure_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;SOURCE" "FLAGS")
  cmake_path(ABSOLUTE_PATH arg_SOURCE)
  if(LANEWISE_HAVE_LLVM)
    list(APPEND arg_FLAGS -ferror-limit=0)
  endif()
  lanewise_register_test(${arg_NAME} compile
    "${LANEWISE_TEST_SUPPORT}/expect_errors" "${arg_SOURCE}" "${LANEWISE_DRIVER}" ${arg_FLAGS})
endfunction()
