// Kernels are compiled ahead of time, so a bundle is a set of kernels and specialization constants, and
// compiling or linking one only changes its state.
#pragma once

#include <sycl/device_image.hpp>
#include <sycl/kernel.hpp>
#include <sycl/specialization_id.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace lanewise::detail {

using bundle_pointer = std::shared_ptr<runtime::bundle_impl>;

/// The members of a bundle that are the same in every state.
class LANEWISE_API bundle_base : public handle<bundle_base, bundle_pointer> {
public:
  bool empty() const noexcept;
  sycl::backend get_backend() const noexcept { return get_context().get_backend(); }
  sycl::context get_context() const noexcept;
  std::vector<sycl::device> get_devices() const noexcept;
  std::vector<sycl::kernel_id> get_kernel_ids() const;
  bool has_kernel(const sycl::kernel_id& kernel) const noexcept;
  bool has_kernel(const sycl::kernel_id& kernel, const sycl::device& target) const noexcept;
  template <typename KernelName> bool has_kernel() const noexcept {
    return find(&kernel_name<KernelName>::identity) != nullptr;
  }
  template <typename KernelName> bool has_kernel(const sycl::device& target) const noexcept {
    const sycl::kernel_id* const kernel = find(&kernel_name<KernelName>::identity);
    return kernel != nullptr && has_kernel(*kernel, target);
  }

  /// Any kernel that takes a `kernel_handler` counts as using every constant that some kernel reads.
  bool contains_specialization_constants() const noexcept;
  template <auto& Id> bool has_specialization_constant() const noexcept {
    return read_by_kernels<Id> && contains_specialization_constants();
  }
  bool native_specialization_constant() const noexcept { return false; }
  template <auto& Id> constant_type<Id> get_specialization_constant() const {
    return read_constant<Id>(constants());
  }

protected:
  explicit bundle_base(bundle_pointer impl) noexcept : handle(std::move(impl)) {}

  const void* constants() const noexcept;
  void set_constant(std::uint64_t key, const void* value, std::size_t bytes);
  sycl::kernel kernel_of(const sycl::kernel_id& kernel) const;

private:
  friend handle;
  friend struct bundle_hash;

  bool same_as(const bundle_base& other) const noexcept;
  std::size_t hash() const noexcept;
  const sycl::kernel_id* find(const void* name) const noexcept;
};

struct bundle_hash {
  std::size_t operator()(const bundle_base& bundle) const noexcept { return bundle.hash(); }
};

/// Without `kernels`, the bundle has every kernel that one of the devices can run.
LANEWISE_API bundle_pointer make_bundle(const sycl::context& owner, const std::vector<sycl::device>& devices,
                                        const std::vector<sycl::kernel_id>* kernels);
LANEWISE_API bool can_make_bundle(const sycl::context& owner, const std::vector<sycl::device>& devices,
                                  const std::vector<sycl::kernel_id>* kernels);
LANEWISE_API bundle_pointer join_bundles(const std::vector<bundle_base>& parts);

template <typename Selector, sycl::bundle_state State>
using if_image_selector =
    std::enable_if_t<std::is_invocable_v<Selector&, const sycl::device_image<State>&>, int>;

template <sycl::bundle_state State> sycl::kernel_bundle<State> as_bundle(bundle_pointer impl) {
  return factory::make<sycl::kernel_bundle<State>>(std::move(impl));
}

} // namespace lanewise::detail

namespace sycl {

template <bundle_state State> class kernel_bundle : public lanewise::detail::bundle_base {
  using image_list = std::vector<device_image<State>>;

public:
  using device_image_iterator = typename image_list::const_iterator;

  device_image_iterator begin() const { return images_->begin(); }
  device_image_iterator end() const { return images_->end(); }

  kernel get_kernel(const kernel_id& id) const {
    static_assert(State == bundle_state::executable, "only an executable bundle has kernels to get");
    return kernel_of(id);
  }
  template <typename KernelName> kernel get_kernel() const { return get_kernel(get_kernel_id<KernelName>()); }

  template <auto& Id> void set_specialization_constant(lanewise::detail::constant_type<Id> value) {
    static_assert(State == bundle_state::input, "specialization constants are set on an input bundle");
    set_constant(lanewise::detail::constant_key<Id>(), &value, sizeof(value));
  }

private:
  friend lanewise::detail::factory;
  explicit kernel_bundle(lanewise::detail::bundle_pointer impl) : bundle_base(std::move(impl)) {
    for (const kernel_id& id : get_kernel_ids())
      images_->push_back(lanewise::detail::factory::make<device_image<State>>(id));
  }

  /// Shared, so that the copies of a bundle have the same iterators.
  std::shared_ptr<image_list> images_ = std::make_shared<image_list>();
};

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return lanewise::detail::as_bundle<State>(lanewise::detail::make_bundle(owner, devices, nullptr));
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices,
                                       const std::vector<kernel_id>& kernels) {
  return lanewise::detail::as_bundle<State>(lanewise::detail::make_bundle(owner, devices, &kernels));
}
template <bundle_state State> kernel_bundle<State> get_kernel_bundle(const context& owner) {
  return get_kernel_bundle<State>(owner, owner.get_devices());
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<kernel_id>& kernels) {
  return get_kernel_bundle<State>(owner, owner.get_devices(), kernels);
}
template <bundle_state State, typename Selector, lanewise::detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices,
                                       Selector selector) {
  std::vector<kernel_id> chosen;
  for (const device_image<State>& image : get_kernel_bundle<State>(owner, devices))
    if (selector(image)) chosen.push_back(lanewise::detail::factory::impl(image));
  return get_kernel_bundle<State>(owner, devices, chosen);
}
template <bundle_state State, typename Selector, lanewise::detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context& owner, Selector selector) {
  return get_kernel_bundle<State>(owner, owner.get_devices(), std::move(selector));
}
template <typename KernelName, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return get_kernel_bundle<State>(owner, devices, {get_kernel_id<KernelName>()});
}
template <typename KernelName, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner) {
  return get_kernel_bundle<KernelName, State>(owner, owner.get_devices());
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return lanewise::detail::can_make_bundle(owner, devices, nullptr);
}
template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices,
                       const std::vector<kernel_id>& kernels) {
  return lanewise::detail::can_make_bundle(owner, devices, &kernels);
}
template <bundle_state State> bool has_kernel_bundle(const context& owner) {
  return has_kernel_bundle<State>(owner, owner.get_devices());
}
template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<kernel_id>& kernels) {
  return has_kernel_bundle<State>(owner, owner.get_devices(), kernels);
}
template <typename KernelName, bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return has_kernel_bundle<State>(owner, devices, {get_kernel_id<KernelName>()});
}
template <typename KernelName, bundle_state State> bool has_kernel_bundle(const context& owner) {
  return has_kernel_bundle<KernelName, State>(owner, owner.get_devices());
}

template <bundle_state State> kernel_bundle<State> join(const std::vector<kernel_bundle<State>>& bundles) {
  return lanewise::detail::as_bundle<State>(lanewise::detail::join_bundles({bundles.begin(), bundles.end()}));
}

LANEWISE_API kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input>& bundle,
                                                         const property_list& properties = {});
LANEWISE_API kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input>& bundle,
                                                         const std::vector<device>& devices,
                                                         const property_list& properties = {});
LANEWISE_API kernel_bundle<bundle_state::executable> link(const kernel_bundle<bundle_state::object>& bundle,
                                                          const property_list& properties = {});
LANEWISE_API kernel_bundle<bundle_state::executable> link(const kernel_bundle<bundle_state::object>& bundle,
                                                          const std::vector<device>& devices,
                                                          const property_list& properties = {});
LANEWISE_API kernel_bundle<bundle_state::executable>
link(const std::vector<kernel_bundle<bundle_state::object>>& bundles, const property_list& properties = {});
LANEWISE_API kernel_bundle<bundle_state::executable>
link(const std::vector<kernel_bundle<bundle_state::object>>& bundles, const std::vector<device>& devices,
     const property_list& properties = {});
LANEWISE_API kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input>& bundle,
                                                           const property_list& properties = {});
LANEWISE_API kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input>& bundle,
                                                           const std::vector<device>& devices,
                                                           const property_list& properties = {});

} // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> : lanewise::detail::bundle_hash {};
