target_sources(lanewise_runtime PRIVATE timeline_file.cpp totals.cpp trace.cpp)
