lanewise_add_test(NAME sycl_values SOURCES arrays_test.cpp builtins_test.cpp cooperation_test.cpp VARIANTS gxx)
lanewise_add_compile_failure_test(NAME sycl_values_errors SOURCE misuse_errors.cpp)
