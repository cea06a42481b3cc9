# These reach the runtime's internal headers, and stand a model in for the GPU.
lanewise_add_test(NAME runtime SOURCES cpu.cpp process.cpp scheduler.cpp settings.cpp
  FLAGS "-I${PROJECT_SOURCE_DIR}/src" NO_PRECOMPILE VARIANTS cpu_only)
