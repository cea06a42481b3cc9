# gpu_bench needs the CUDA toolkit, and CUB is slow to compile, so it is built only when named.
find_program(LANEWISE_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
if(NOT LANEWISE_NVCC)
  return()
endif()
set(LANEWISE_BENCH_CUDA_ARCH sm_90 CACHE STRING "The GPU that gpu_bench's CUDA baselines are built for")
cmake_path(GET LANEWISE_NVCC PARENT_PATH toolkit)
cmake_path(GET toolkit PARENT_PATH toolkit)

set(cuda_object "${CMAKE_CURRENT_BINARY_DIR}/cuda_baselines.o")
add_custom_command(
  OUTPUT "${cuda_object}"
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${LANEWISE_NVCC}" -std=c++17 -O2 -arch=${LANEWISE_BENCH_CUDA_ARCH}
    -Xcompiler -fPIC -c "${CMAKE_CURRENT_LIST_DIR}/baselines.cu" -o "${cuda_object}"
  DEPENDS gpu/baselines.cu gpu/baselines.hpp gpu/kernels.cuh baseline.hpp problems/operands.hpp
  COMMENT "Compiling the CUDA baselines"
  VERBATIM)
lanewise_add_benchmark(gpu_bench SOURCES gpu/main.cpp OBJECTS "${cuda_object}"
  LIBRARIES -s "-L${toolkit}/lib64" -Xlinker -rpath -Xlinker "${toolkit}/lib64" -lcublas -lcudart_static -lrt)
set_target_properties(gpu_bench PROPERTIES EXCLUDE_FROM_ALL TRUE)
