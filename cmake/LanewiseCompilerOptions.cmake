# Options for everything that CMake's own C++ compiler builds: the runtime, the plugin and the driver.

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # An enclosing project's settings that Lanewise's files are not written for.
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_CXX_CLANG_TIDY "")
  set(CMAKE_DEBUG_POSTFIX "")
endif()

set(LANEWISE_WARNINGS -Wall -Wextra)
if(LANEWISE_WERROR)
  list(APPEND LANEWISE_WARNINGS -Werror)
endif()
add_compile_options(${LANEWISE_WARNINGS})

if(LANEWISE_CCACHE)
  find_program(LANEWISE_CCACHE_PROGRAM ccache)
  if(LANEWISE_CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "${LANEWISE_CCACHE_PROGRAM}")
  endif()
endif()
