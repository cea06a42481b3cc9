# The run-time library. Each folder below adds its files to lanewise_runtime with target_sources, and the
# static libraries that they need with target_link_libraries(lanewise_runtime_archives INTERFACE ...).

find_package(Threads REQUIRED)

add_library(lanewise_runtime OBJECT)
target_include_directories(lanewise_runtime PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(lanewise_runtime PRIVATE LANEWISE_BUILDING_RUNTIME LANEWISE_VERSION="${PROJECT_VERSION}")
set_target_properties(lanewise_runtime PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
add_library(lanewise_runtime_archives INTERFACE)

set(export_map "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# Until version 1, each minor release may change the ABI.
function(lanewise_add_shared_library name objects)
  add_library(${name} SHARED "$<TARGET_OBJECTS:${objects}>")
  set_target_properties(${name} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS "${export_map}")
  target_link_options(${name} PRIVATE "SHELL:-Xlinker \"--version-script=${export_map}\"" LINKER:-z,nodelete)
  # An enclosing project's sanitizers would leave symbols undefined.
  if(PROJECT_IS_TOP_LEVEL)
    target_link_options(${name} PRIVATE LINKER:-z,defs)
  endif()
endfunction()

lanewise_add_subdirectories(*)

# One relocatable object holds the runtime and the parts of other archives that it uses, so that programs
# need nothing beside liblanewise.
function(lanewise_add_merged_archive name objects)
  set(merged "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
  get_property(archives TARGET lanewise_runtime_archives PROPERTY INTERFACE_LINK_LIBRARIES)
  list(FILTER archives INCLUDE REGEX "\\.a$")
  # CMake counts a precompiled header among the objects.
  set(files "$<FILTER:$<TARGET_OBJECTS:${objects}>,INCLUDE,[.]o$>")
  add_custom_command(
    OUTPUT "${merged}"
    COMMAND "${CMAKE_LINKER}" -r -o "${merged}" "${files}" ${archives}
    DEPENDS ${objects} "${files}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name} STATIC "${merged}")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY "${LANEWISE_LIB_DIR}")
endfunction()
lanewise_add_merged_archive(lanewise_static lanewise_runtime)

# TSan sees only instrumented atomics, and would take the plain runtime's reference counting for races.
get_target_property(sources lanewise_runtime SOURCES)
add_library(lanewise_runtime_tsan OBJECT ${sources})
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS CXX_VISIBILITY_PRESET VISIBILITY_INLINES_HIDDEN)
  get_target_property(value lanewise_runtime ${property})
  set_target_properties(lanewise_runtime_tsan PROPERTIES ${property} "${value}")
endforeach()
set_target_properties(lanewise_runtime_tsan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
# gcc's TSan library lacks the __tsan_memset that clang would call, and intercepts the plain one anyway.
target_compile_options(lanewise_runtime_tsan PRIVATE -O1 -fsanitize=thread
  "$<IF:$<CXX_COMPILER_ID:GNU>,-Wno-tsan,SHELL:-mllvm -tsan-instrument-memintrinsics=0>")
lanewise_add_merged_archive(lanewise_tsan lanewise_runtime_tsan)

# The standard headers would otherwise take half of the time of each file.
foreach(objects lanewise_runtime lanewise_runtime_tsan)
  target_precompile_headers(${objects} PRIVATE <algorithm> <atomic> <chrono> <condition_variable> <functional>
    <list> <map> <memory> <mutex> <optional> <string> <unordered_map> <variant> <vector>)
endforeach()

lanewise_add_shared_library(lanewise_shared lanewise_runtime)
target_link_libraries(lanewise_shared PRIVATE lanewise_runtime_archives)
add_custom_command(
  TARGET lanewise_shared POST_BUILD
  COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:lanewise_shared>"
          "-DOUTPUT=${LANEWISE_PLUGIN_DIR}/exports.list" -P "${PROJECT_SOURCE_DIR}/cmake/WriteExportList.cmake"
  BYPRODUCTS "${LANEWISE_PLUGIN_DIR}/exports.list"
  VERBATIM)

foreach(library lanewise_static lanewise_shared)
  target_include_directories(${library} INTERFACE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(${library} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME lanewise LINKER_LANGUAGE CXX
    ARCHIVE_OUTPUT_DIRECTORY "${LANEWISE_LIB_DIR}" LIBRARY_OUTPUT_DIRECTORY "${LANEWISE_LIB_DIR}")
endforeach()
install(TARGETS lanewise_static lanewise_shared lanewise_tsan DESTINATION lib)
