if(NOT GTest_FOUND)
  return()
endif()

lanewise_add_test(NAME gpu_features SOURCES gpu_features_test.cpp external.cpp)

# The program is linked with the fake, so the back end's dlopen finds that even where a real driver exists.
add_library(fake_cuda SHARED fake_defaults.cpp fake_driver.cpp)
target_include_directories(fake_cuda PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_executable(cuda_backend backend_test.cpp)
target_link_libraries(cuda_backend PRIVATE fake_cuda lanewise_static GTest::gtest_main)
target_compile_options(fake_cuda PUBLIC -O0)
lanewise_register_test(cuda_backend.cpu cpu cuda_backend)
