#pragma once

#include <cstdint>

namespace lanewise::runtime::cpu {

/// A thread's AMX tiles, while kernels borrow them. A thread that waits for a kernel runs it too, and may
/// have shaped its tiles for work of its own.
class borrowed_tiles {
public:
  /// The contract is that of lanewise_use_tiles.
  bool borrow() noexcept { return borrowed_ || take(); }
  void give_back() noexcept {
    if (borrowed_) restore();
  }

private:
  struct alignas(64) shapes {
    std::uint8_t palette;
    std::uint8_t reserved[15];
    std::uint16_t row_bytes[16];
    std::uint8_t rows[16];
  };

  bool take() noexcept;
  void restore() noexcept;

  shapes before_{};
  bool borrowed_ = false;
};

} // namespace lanewise::runtime::cpu
