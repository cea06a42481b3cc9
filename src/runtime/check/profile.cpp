#include "runtime/check/profile.hpp"

namespace lanewise::check {
namespace {

template <typename... Features> constexpr std::uint32_t feature_bits(Features... listed) {
  return ((1U << static_cast<int>(listed)) | ...);
}

constexpr std::uint32_t dg2_features = feature_bits(feature::lsc, feature::dpas_8, feature::dpasw);
constexpr std::uint32_t pvc_features =
    feature_bits(feature::lsc, feature::lsc_512_bytes, feature::block_2d, feature::named_barriers,
                 feature::fp64, feature::dpas_16, feature::dpas_tf32, feature::dpas_16_bit_sums);

constexpr gpu_profile gpu_profiles[] = {
    {"pvc", 128 * 1024, 64, pvc_features},
    {"bmg", 128 * 1024, 64, pvc_features},
    {"dg2", 64 * 1024, 128, dg2_features},
    {"tgllp", 64 * 1024, 112, 0},
};

} // namespace

const gpu_profile* profile_named(std::string_view name) {
  for (const gpu_profile& next : gpu_profiles)
    if (next.name == name) return &next;
  return nullptr;
}

std::string_view describe(feature missing) {
  switch (missing) {
  case feature::lsc: return "LSC messages, which this form of the operation needs";
  case feature::lsc_512_bytes: return "LSC blocks of 512 bytes";
  case feature::block_2d: return "2D block loads, stores or prefetches";
  case feature::named_barriers: return "named barriers";
  case feature::fp64: return "fp64";
  case feature::dpas_8: return "dpas of execution size 8";
  case feature::dpas_16: return "dpas of execution size 16";
  case feature::dpas_tf32: return "dpas on tf32";
  case feature::dpas_16_bit_sums: return "dpas with a half or bfloat16 accumulator or result";
  case feature::dpasw: return "dpasw";
  }
  return {};
}

} // namespace lanewise::check
