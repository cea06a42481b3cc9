# find_package(IntelSYCL), for projects that were written for icpx.

include("${CMAKE_CURRENT_LIST_DIR}/../Lanewise/LanewiseConfig.cmake")
if(NOT TARGET IntelSYCL::SYCL_CXX)
  add_library(IntelSYCL::SYCL_CXX INTERFACE IMPORTED)
  target_link_libraries(IntelSYCL::SYCL_CXX INTERFACE Lanewise::sycl)
endif()

set(SYCL_COMPILER "${CMAKE_CXX_COMPILER}")
set(SYCL_FLAGS -fsycl)
set(SYCL_LINK_FLAGS -fsycl)
set(SYCL_LANGUAGE_VERSION 202012)
set(SYCL_INCLUDE_DIR "${LANEWISE_PREFIX}/include")
set(SYCL_INCLUDE_SYCL_DIR "${LANEWISE_PREFIX}/include/sycl")
set(SYCL_LIBRARY_DIR "${LANEWISE_PREFIX}/lib")
set(SYCL_LIBRARY "${LANEWISE_PREFIX}/lib/liblanewise.so")
