lanewise_add_test(NAME vector_portable SOURCES portable_test.cpp VARIANTS cpu_only)

if(LANEWISE_HAVE_LLVM)
  lanewise_add_test(NAME vector_native SOURCES native_elementwise_test.cpp native_rearrange_test.cpp
    native_serial_test.cpp long_vectors_test.cpp kernel_loop_test.cpp VARIANTS cpu_only)
endif()
