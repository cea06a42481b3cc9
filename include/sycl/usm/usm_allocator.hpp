#pragma once

#include <sycl/usm.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace sycl {

template <typename T, usm::alloc Kind, std::size_t Alignment = 0> class usm_allocator {
  static_assert(Kind != usm::alloc::device,
                "containers cannot use device memory, which the host cannot reach");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <typename U> struct rebind {
    using other = usm_allocator<U, Kind, Alignment>;
  };

  usm_allocator(const context& owner, const device& target, const property_list& properties = {})
      : context_(owner), device_(target), properties_(properties) {}
  usm_allocator(const queue& source, const property_list& properties = {})
      : usm_allocator(source.get_context(), source.get_device(), properties) {}
  template <typename U>
  usm_allocator(const usm_allocator<U, Kind, Alignment>& other)
      : usm_allocator(other.context_, other.device_, other.properties_) {}

  // An allocator must still work after it was moved from, so moves copy.
  usm_allocator(const usm_allocator&) = default;
  usm_allocator& operator=(const usm_allocator&) = default;

  T* allocate(std::size_t count) {
    T* memory = aligned_alloc<T>(Alignment, count, device_, context_, Kind, properties_);
    if (memory == nullptr && count != 0)
      throw exception(errc::memory_allocation, "usm_allocator is out of memory");
    return memory;
  }
  void deallocate(T* memory, std::size_t /*count*/) { free(memory, context_); }

  LANEWISE_PROPERTY_QUERIES

  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator==(const usm_allocator<U, OtherKind, OtherAlignment>& other) const noexcept {
    return Kind == OtherKind && Alignment == OtherAlignment && context_ == other.context_ &&
           device_ == other.device_;
  }
  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment>& other) const noexcept {
    return !(*this == other);
  }

private:
  template <typename, usm::alloc, std::size_t> friend class usm_allocator;
  const property_list& properties() const noexcept { return properties_; }

  context context_;
  device device_;
  property_list properties_;
};

} // namespace sycl
