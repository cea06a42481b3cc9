// The two rules that need no run.
#include <sycl/ext/intel/esimd.hpp>

using namespace sycl::ext::intel::esimd;

void corrected(float* data) {
  load_2d<float, 16, 8>(data, 63, 7, 63, 0, 0);
  block_load<float, 8>(data,
                       properties{cache_hint_L1<cache_hint::cached>, cache_hint_L2<cache_hint::cached>});
}

void faulty(float* data) {
  load_2d<float, 32, 8>(data, 127, 7, 127, 0, 0); // error: block2d-shape
  const properties for_stores{cache_hint_L1<cache_hint::write_back>, cache_hint_L2<cache_hint::write_back>};
  block_load<float, 8>(data, for_stores); // error: cache-hint-invalid
}
