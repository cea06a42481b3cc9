# Builds programs through lanewise++, as users do. CMake has one C++ compiler per project, so these are custom
# commands.

set(LANEWISE_DRIVER "${LANEWISE_BIN_DIR}/lanewise++")

set(LANEWISE_PLUGIN_FILES)
set(LANEWISE_PLUGIN_TARGETS)
set(LANEWISE_PTX_FLAGS)
if(LANEWISE_HAVE_LLVM)
  set(LANEWISE_PLUGIN_FILES "${LANEWISE_PLUGIN_DIR}/plugin.so" "${LANEWISE_PLUGIN_DIR}/device.bc")
  set(LANEWISE_PLUGIN_TARGETS lanewise_plugin lanewise_device)
  # The project builds without the CUDA toolkit too.
  set(LANEWISE_PTX_FLAGS -fsycl-targets=nvptx64-nvidia-cuda -mllvm -lanewise-optional-libdevice)
endif()

# Everything that lanewise++ needs.
add_custom_target(lanewise_toolchain)
add_dependencies(lanewise_toolchain lanewise_driver lanewise_static lanewise_shared lanewise_tsan
  ${LANEWISE_PLUGIN_TARGETS})
set(LANEWISE_HAVE_CHECKER FALSE)
if(TARGET lanewise_check_static)
  set(LANEWISE_HAVE_CHECKER TRUE)
  add_dependencies(lanewise_toolchain lanewise_check_static lanewise_check_shared)
endif()

# ccache sees only lanewise++, so it is told about what lies behind: the plugin, the compilers' versions and
# what -march=native means here.
function(lanewise_make_launcher result)
  set(${result} "" PARENT_SCOPE)
  if(NOT (LANEWISE_CCACHE AND LANEWISE_CCACHE_PROGRAM))
    return()
  endif()
  file(STRINGS /proc/cpuinfo host REGEX "^(flags|Features|model name)" LIMIT_COUNT 2)
  foreach(compiler "${LANEWISE_CLANG}" "${CMAKE_CXX_COMPILER}" g++)
    execute_process(COMMAND "${compiler}" --version OUTPUT_VARIABLE version)
    string(APPEND host "${version}")
  endforeach()
  file(WRITE "${PROJECT_BINARY_DIR}/host.txt" "${host}")
  string(JOIN ":" extra_files "${PROJECT_BINARY_DIR}/host.txt" ${LANEWISE_PLUGIN_FILES})
  # A precompiled header holds absolute paths, so results are not shared between source trees.
  set(${result} env CCACHE_BASEDIR= CCACHE_COMPILERCHECK=content CCACHE_DEPEND=1
      "CCACHE_EXTRAFILES=${extra_files}" CCACHE_SLOPPINESS=pch_defines,time_macros
      "${LANEWISE_CCACHE_PROGRAM}" PARENT_SCOPE)
endfunction()
lanewise_make_launcher(LANEWISE_LAUNCHER)

function(lanewise_compile source output)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS;DEPENDS")
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  cmake_path(RELATIVE_PATH output BASE_DIRECTORY "${PROJECT_BINARY_DIR}" OUTPUT_VARIABLE shown)
  set(launcher ${LANEWISE_LAUNCHER})
  if(output MATCHES "\\.gch$")
    # gcc's precompiled headers are hundreds of megabytes.
    set(launcher)
  endif()
  add_custom_command(
    OUTPUT "${output}"
    COMMAND ${launcher} "${LANEWISE_DRIVER}" ${arg_FLAGS} -MD -MF "${output}.d" -c "${source}" -o "${output}"
    DEPENDS "${source}" lanewise_driver ${LANEWISE_PLUGIN_TARGETS} ${LANEWISE_PLUGIN_FILES} ${arg_DEPENDS}
    DEPFILE "${output}.d"
    COMMENT "Compiling ${shown}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# Precompiles `header` once for each set of flags. Sets pch_flags, and pch_depends to the file and its target.
function(lanewise_precompile header flags)
  string(SHA1 key "${header};${flags}")
  string(SUBSTRING "${key}" 0 8 key)
  set(stub "${PROJECT_BINARY_DIR}/precompiled/${key}/header.hpp")
  if(LANEWISE_HAVE_LLVM AND NOT flags MATCHES "--compiler=")
    set(output "${stub}.pch")
    # A cached header must stay valid when its inputs are touched but not changed.
    list(APPEND flags -Xclang -fno-pch-timestamp)
    set(pch_flags -include-pch "${output}" PARENT_SCOPE)
  else()
    set(output "${stub}.gch")
    set(pch_flags -include "${stub}" PARENT_SCOPE)
  endif()
  if(NOT TARGET precompiled_${key})
    file(CONFIGURE OUTPUT "${stub}" CONTENT "#include \"${header}\"\n")
    lanewise_compile("${stub}" "${output}" FLAGS ${flags} -x c++-header)
    add_custom_target(precompiled_${key} DEPENDS "${output}")
  endif()
  set(pch_depends precompiled_${key} "${output}" PARENT_SCOPE)
endfunction()

# lanewise_add_program(NAME name SOURCES file... [FLAGS flag...] [LIBRARIES argument...] [PRECOMPILE header]
#                      [OBJECTS file...] [OUTPUT file] [CPU_ONLY])
#
# Adds the target `name`, which builds bin/name in the current binary folder. FLAGS serve both compiling and
# linking. PTX is embedded, unless CPU_ONLY is given or there is no plugin.
function(lanewise_add_program)
  cmake_parse_arguments(PARSE_ARGV 0 arg "CPU_ONLY" "NAME;OUTPUT;PRECOMPILE" "SOURCES;FLAGS;LIBRARIES;OBJECTS")
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/bin/${arg_NAME}")
  endif()
  set(flags --header-warnings ${LANEWISE_WARNINGS} ${arg_FLAGS})
  if(NOT arg_CPU_ONLY)
    list(APPEND flags ${LANEWISE_PTX_FLAGS})
  endif()
  set(pch_flags)
  set(pch_depends)
  if(arg_PRECOMPILE)
    lanewise_precompile("${arg_PRECOMPILE}" "${flags}")
  endif()

  set(objects ${arg_OBJECTS})
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE relative)
    string(REPLACE "../" "__/" relative "${relative}")
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}.dir/${relative}.o")
    lanewise_compile("${source}" "${object}" FLAGS ${flags} ${pch_flags} DEPENDS ${pch_depends})
    lanewise_describe_sycl_source("${source}" ${flags})
    list(APPEND objects "${object}")
  endforeach()

  set(runtimes lanewise_static lanewise_shared lanewise_tsan)
  if("--check" IN_LIST arg_FLAGS)
    list(APPEND runtimes lanewise_check_static lanewise_check_shared)
  endif()
  cmake_path(GET arg_OUTPUT PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${arg_OUTPUT}"
    COMMAND "${LANEWISE_DRIVER}" ${arg_FLAGS} ${objects} ${arg_LIBRARIES} -o "${arg_OUTPUT}"
    DEPENDS ${objects} lanewise_driver ${runtimes}
    COMMENT "Linking ${arg_NAME}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${arg_NAME} ALL DEPENDS "${arg_OUTPUT}")
endfunction()
