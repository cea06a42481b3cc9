lanewise_add_test(NAME sycl_kernels SOURCES kernels.cpp VARIANTS gxx O0)
lanewise_add_test(NAME sycl_objects SOURCES buffers.cpp devices.cpp images.cpp queues.cpp VARIANTS gxx)
