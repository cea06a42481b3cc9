# Looks for LLVM and clang 22. Sets LANEWISE_HAVE_LLVM and, when that is true:
#   LANEWISE_LLVM_BIN_DIR  the folder of llvm-link, opt, FileCheck and the like
#   LANEWISE_CLANG         the clang++ that can load the plugin
#   lanewise_llvm          a target that brings LLVM's and clang's headers and shared libraries
#
# llvm-config is asked instead of LLVM's CMake package, which fails unless every optional tool is installed.

set(LANEWISE_LLVM_MAJOR 22)
set(LANEWISE_HAVE_LLVM FALSE)

function(lanewise_ask_llvm_config question answer)
  execute_process(COMMAND "${LANEWISE_LLVM_CONFIG}" ${question}
                  OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${answer} "${output}" PARENT_SCOPE)
endfunction()

function(lanewise_find_llvm)
  find_program(LANEWISE_LLVM_CONFIG NAMES llvm-config-${LANEWISE_LLVM_MAJOR} llvm-config)
  if(NOT LANEWISE_LLVM_CONFIG)
    return()
  endif()
  lanewise_ask_llvm_config(--version version)
  if(NOT version MATCHES "^${LANEWISE_LLVM_MAJOR}\\.")
    # Look again next time, when the right version may have been installed.
    unset(LANEWISE_LLVM_CONFIG CACHE)
    return()
  endif()

  lanewise_ask_llvm_config(--bindir bin_dir)
  lanewise_ask_llvm_config(--libdir lib_dir)
  lanewise_ask_llvm_config(--includedir include_dir)
  lanewise_ask_llvm_config(--has-rtti has_rtti)
  find_library(LANEWISE_LLVM_LIBRARY NAMES LLVM-${LANEWISE_LLVM_MAJOR} LLVM PATHS "${lib_dir}" NO_DEFAULT_PATH)
  find_library(LANEWISE_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.${LANEWISE_LLVM_MAJOR}.1
               PATHS "${lib_dir}" NO_DEFAULT_PATH)
  if(NOT (LANEWISE_LLVM_LIBRARY AND LANEWISE_CLANG_LIBRARY AND EXISTS "${bin_dir}/clang++"
          AND EXISTS "${include_dir}/clang/Basic/Version.h"))
    return()
  endif()

  add_library(lanewise_llvm INTERFACE)
  target_include_directories(lanewise_llvm SYSTEM INTERFACE "${include_dir}")
  target_link_libraries(lanewise_llvm INTERFACE "${LANEWISE_CLANG_LIBRARY}" "${LANEWISE_LLVM_LIBRARY}")
  if(NOT has_rtti)
    target_compile_options(lanewise_llvm INTERFACE -fno-rtti)
  endif()

  set(LANEWISE_HAVE_LLVM TRUE PARENT_SCOPE)
  set(LANEWISE_LLVM_BIN_DIR "${bin_dir}" PARENT_SCOPE)
  set(LANEWISE_CLANG "${bin_dir}/clang++" PARENT_SCOPE)
endfunction()

if(LANEWISE_WITH_LLVM)
  lanewise_find_llvm()
endif()
set(LANEWISE_HAVE_LLVM ${LANEWISE_HAVE_LLVM} CACHE INTERNAL "Read by scripts/setup.sh")
if(NOT PROJECT_IS_TOP_LEVEL)
  # Lanewise::sycl says which path the enclosing project gets.
elseif(LANEWISE_HAVE_LLVM)
  message(STATUS "Lanewise: building the plugin for ${LANEWISE_CLANG}")
else()
  message(STATUS "Lanewise: building without LLVM ${LANEWISE_LLVM_MAJOR}: portable primitives, CPU only")
endif()
