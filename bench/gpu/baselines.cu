#include "baselines.hpp"
#include "kernels.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cublas_v2.h>
#include <cuda.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace lanewise::bench::cuda {
namespace {

using kernels::threads;
using kernels::warps;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

void check(CUresult status) {
  if (status != CUDA_SUCCESS) throw std::runtime_error("CUDA driver: error " + std::to_string(status));
}

cudaStream_t stream() {
  static const cudaStream_t handle = [] {
    cudaStream_t made = nullptr;
    check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
    return made;
  }();
  return handle;
}

cublasHandle_t cublas() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    check(cublasSetStream(made, stream()));
    return made;
  }();
  return handle;
}

template <typename Operands> baseline by_hand(void (*kernel)(Operands), dim3 blocks, const Operands& p) {
  return {"CUDA kernel", [=] {
            kernel<<<blocks, threads, 0, stream()>>>(p);
            check(cudaGetLastError());
          }};
}

/// `call(scratch, bytes)` follows CUB's convention: with no scratch, it says how much it needs.
template <typename Call> baseline by_cub(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  const std::shared_ptr<void> scratch(memory, cudaFree);
  return {"CUB", [=]() mutable { check(call(scratch.get(), bytes)); }};
}

struct is_positive {
  __device__ bool operator()(float value) const { return value > 0; }
};

constexpr float one = 1;
constexpr float zero = 0;

baselines make(const operands::triad& p) { return {by_hand(kernels::triad, p.count / 4 / threads, p)}; }

baselines make(const operands::rms_norm& p) {
  if (p.width != 4096) throw std::runtime_error("the RMS norm's baseline is built for a width of 4096");
  return {by_hand(kernels::rms_norm<4096>, p.rows, p)};
}

baselines make(const operands::softmax& p) { return {by_hand(kernels::softmax, p.rows / warps, p)}; }

baselines make(const operands::int4_gemv& p) {
  return {by_hand(kernels::int4_gemv, p.rows / kernels::gemv_rows / warps, p)};
}

baselines make(const operands::transpose& p) {
  const unsigned tiles = p.size / kernels::transpose_tile;
  return {by_hand(kernels::transpose, {tiles, tiles}, p),
          {"cuBLAS", [=] {
             check(cublasSgeam(cublas(), CUBLAS_OP_T, CUBLAS_OP_N, p.size, p.size, &one, p.in, p.size, &zero,
                               p.out, p.size, p.out, p.size));
           }}};
}

baselines make(const operands::histogram& p) {
  return {by_cub([=](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, p.in, p.bins, 257, 0, 256,
                                               static_cast<int>(p.count), stream());
  })};
}

baselines make(const operands::prefix_sum& p) {
  return {by_cub([=](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, p.in, p.out, static_cast<int>(p.count), stream());
  })};
}

baselines make(const operands::compaction& p) {
  return {by_cub([=](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, p.in, p.out, p.kept, p.count, is_positive{}, stream());
  })};
}

baselines make(const operands::stencil& p) {
  return {by_hand(kernels::stencil, p.size / 4 * (p.size / kernels::stencil_rows) / threads, p)};
}

baselines make(const operands::dot_products& p) {
  return {by_hand(kernels::dot_products, p.row_count * p.query_count / warps, p)};
}

/// cuBLAS is column-major, so it is asked for the transpose of C.
baselines make(const operands::gemm& p) {
  return {{"cuBLAS", [=] {
             check(cublasGemmEx(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, p.size, p.size, p.size, &one, p.b,
                                CUDA_R_16F, p.size, p.a, CUDA_R_16F, p.size, &zero, p.c, CUDA_R_32F, p.size,
                                CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
           }}};
}

baselines make(const operands::attention& /*unused*/) { return {}; }

/// Found at run time, so that building needs no driver.
template <typename Function> Function* driver_function(const char* name) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault));
  if (address == nullptr) throw std::runtime_error(std::string("the CUDA driver has no ") + name);
  return reinterpret_cast<Function*>(address);
}

} // namespace

baselines baselines_for(const operands::any& problem) {
  return std::visit([](const auto& p) { return make(p); }, problem);
}

baseline copy_within(const operands::triad& p) {
  return {"device-to-device copy", [=] {
            check(cudaMemcpyAsync(p.a, p.b, p.count * sizeof(float), cudaMemcpyDeviceToDevice, stream()));
          }};
}

void wait() { check(cudaStreamSynchronize(stream())); }

double seconds_per_run(const baseline& what, int count) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  // The first run keeps the device busy while the rest are enqueued.
  what.run();
  check(cudaEventRecord(start, stream()));
  for (int i = 0; i < count; ++i) what.run();
  check(cudaEventRecord(end, stream()));
  wait();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  return milliseconds / 1e3 / count;
}

std::function<void()> empty_launch() {
  const cudaStream_t handle = stream();
  cudaFunction_t kernel = nullptr;
  check(cudaGetFuncBySymbol(&kernel, reinterpret_cast<const void*>(kernels::empty)));
  auto* const launch = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  auto* const synchronize = driver_function<decltype(cuStreamSynchronize)>("cuStreamSynchronize");
  return [=] {
    check(launch(kernel, 1, 1, 1, 1, 1, 1, 0, handle, nullptr, nullptr));
    check(synchronize(handle));
  };
}

} // namespace lanewise::bench::cuda
