# `ninja check_cost` measures what --check costs. It compiles the kernels again, so it is not built by default.
find_package(Python3 COMPONENTS Interpreter)
if(NOT (TARGET lanewise_check_static AND Python3_FOUND))
  return()
endif()

lanewise_add_benchmark(cost_unchecked SOURCES check/measure.cpp)
lanewise_add_program(NAME cost_checked CPU_ONLY FLAGS --check -Wno-pass-failed ${processor_flags}
  SOURCES check/measure.cpp problems/floating_point.cpp problems/integer.cpp problems/matrix.cpp)
set_target_properties(cost_unchecked cost_checked PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(check_cost
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check/cost.py" bin/cost_unchecked bin/cost_checked
  USES_TERMINAL)
add_dependencies(check_cost cost_unchecked cost_checked)
