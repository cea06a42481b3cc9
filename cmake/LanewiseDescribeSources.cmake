# The compile_commands.json that CMake writes lacks custom commands, so their sources get one of their own,
# in programs/, for clang-tidy and editors.

# Notes the flags with which stock clang parses `source`. The first description of a source stands.
function(lanewise_describe_source source)
  get_property(described GLOBAL PROPERTY LANEWISE_DESCRIBED_SOURCES)
  if(source IN_LIST described)
    return()
  endif()
  set(command clang++ ${ARGN} -w -c "${source}")
  list(TRANSFORM command REPLACE "([\"\\\\])" "\\\\\\1")
  list(JOIN command "\", \"" command)
  set_property(GLOBAL APPEND PROPERTY LANEWISE_DESCRIBED_SOURCES "${source}")
  set_property(GLOBAL APPEND PROPERTY LANEWISE_SOURCE_DESCRIPTIONS
    "{\"directory\": \"${PROJECT_BINARY_DIR}\", \"file\": \"${source}\", \"arguments\": [\"${command}\"]}")
endfunction()

# The same, for a source that lanewise++ compiles with the given flags.
function(lanewise_describe_sycl_source source)
  list(TRANSFORM ARGN REPLACE "^--check$" -DLANEWISE_CHECK)
  set(flags ${ARGN})
  list(FILTER flags EXCLUDE REGEX "^(--header-warnings|--no-pch|--compiler=|--save-ptx=|-fsycl|-fno-sycl|-fp-model|-W)")
  lanewise_describe_source("${source}" -std=c++17 ${LANEWISE_COMMON_FLAGS} ${LANEWISE_PROCESSOR_FLAGS}
    ${LANEWISE_CLANG_FLAGS} -D__ESIMD_FORCE_STATELESS_MEM -DLANEWISE_PLUGIN -DLANEWISE_GPU
    "-I${PROJECT_SOURCE_DIR}/include" ${flags})
endfunction()

function(lanewise_write_descriptions)
  get_property(descriptions GLOBAL PROPERTY LANEWISE_SOURCE_DESCRIPTIONS)
  list(JOIN descriptions ",\n" descriptions)
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/programs/compile_commands.json" CONTENT "[\n${descriptions}\n]\n")
endfunction()
cmake_language(DEFER CALL lanewise_write_descriptions)
