# The run-time library. Each folder below adds its files to lanewise_runtime with target_sources, and the
# static libraries that they need with target_link_libraries(lanewise_runtime_archives INTERFACE ...).

find_package(Threads REQUIRED)

add_library(lanewise_runtime OBJECT)
target_include_directories(lanewise_runtime PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(lanewise_runtime PRIVATE LANEWISE_BUILDING_RUNTIME LANEWISE_VERSION="${PROJECT_VERSION}")
set_target_properties(lanewise_runtime PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
add_library(lanewise_runtime_archives INTERFACE)

lanewise_add_subdirectories(*)

# One relocatable object holds the runtime and the parts of other archives that it uses, so that programs
# need nothing beside liblanewise.
set(merged "${CMAKE_CURRENT_BINARY_DIR}/lanewise.o")
get_property(archives TARGET lanewise_runtime_archives PROPERTY INTERFACE_LINK_LIBRARIES)
list(FILTER archives INCLUDE REGEX "\\.a$")
add_custom_command(
  OUTPUT "${merged}"
  COMMAND "${CMAKE_LINKER}" -r -o "${merged}" "$<TARGET_OBJECTS:lanewise_runtime>" ${archives}
  DEPENDS lanewise_runtime "$<TARGET_OBJECTS:lanewise_runtime>"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(lanewise_static STATIC "${merged}")
add_library(lanewise_shared SHARED "$<TARGET_OBJECTS:lanewise_runtime>")
target_link_libraries(lanewise_shared PRIVATE lanewise_runtime_archives)
target_link_options(lanewise_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,defs LINKER:-z,nodelete)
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
install(TARGETS lanewise_static lanewise_shared DESTINATION lib)
