// This file is also built with TSan and with ASan, each with a runtime that is instrumented too.
#include "model_gpu.hpp"
#include "random_graph.hpp"

using namespace lanewise::testing;

TEST(TaskGraphs, MatchASerialModelOnTheCpu) { run_random_graphs({{sycl::device(), true}}); }

TEST(TaskGraphs, MatchASerialModelAcrossTheCpuAndTwoModelsOfAGpu) {
  run_random_graphs({{sycl::device(), true}, {model_gpu::device(0), false}, {model_gpu::device(1), false}});
}
