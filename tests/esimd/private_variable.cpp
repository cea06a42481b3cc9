// Defined apart from the test that uses it, which sees only its declaration.
#include <sycl/ext/intel/esimd.hpp>

#ifdef LANEWISE_PLUGIN
ESIMD_PRIVATE ESIMD_REGISTER(192) sycl::ext::intel::esimd::simd<int, 2> per_item(100);
#endif
