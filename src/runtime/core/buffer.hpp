#pragma once

#include "runtime/core/buffer_storage.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace lanewise::runtime {

/// What the copies of one sycl::buffer share. Commands keep the storage alive but not this, so its destructor
/// runs when the program lets go of the buffer.
class buffer_impl : public std::enable_shared_from_this<buffer_impl> {
public:
  buffer_impl(detail::buffer_source source, sycl::property_list properties);
  buffer_impl(detail::buffer_pointer parent, std::size_t offset, std::size_t bytes);
  buffer_impl(const buffer_impl&) = delete;
  buffer_impl& operator=(const buffer_impl&) = delete;
  ~buffer_impl();

  const std::shared_ptr<buffer_storage>& storage() const noexcept { return storage_; }
  const sycl::property_list& properties() const noexcept {
    return parent_ ? parent_->properties() : properties_;
  }
  bool is_sub_buffer() const noexcept { return parent_ != nullptr; }

  char* address(gpu_device* memory) const { return storage_->address(memory) + offset_; }
  /// `flags` are a buffer_binding's.
  buffer_access access(gpu_device* memory, std::uint32_t flags) const;

  void set_final_data(std::function<void(const void*)> receive);
  void set_write_back(bool enabled);

private:
  void choose_host_memory();
  void write_back();

  detail::buffer_pointer parent_;
  std::shared_ptr<buffer_storage> storage_;
  std::size_t offset_ = 0;
  std::size_t bytes_;
  sycl::property_list properties_;
  /// Unset until the program replaces the default, which is the memory that the buffer was made from.
  std::optional<std::function<void(const void*)>> receive_;
  /// Unset means only if something wrote to the buffer.
  std::optional<bool> write_back_;
};

/// A number for a new accessor. Never 0.
std::uint32_t next_accessor_serial() noexcept;

/// Whether the program has ever made a placeholder accessor.
bool placeholders_exist() noexcept;

} // namespace lanewise::runtime
