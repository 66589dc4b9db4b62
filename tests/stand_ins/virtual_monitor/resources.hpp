// Helpers for libwayland's resources.
#pragma once

#include <wayland-server.h>

#include <chrono>

namespace virtual_monitor {

using std::chrono::nanoseconds;

/// On CLOCK_MONOTONIC.
inline nanoseconds now() { return std::chrono::steady_clock::now().time_since_epoch(); }

/// Each of these stands for a request with any arguments.
inline constexpr auto ignore = [](auto...) {};
inline constexpr auto destroy = [](wl_client*, wl_resource* resource) { wl_resource_destroy(resource); };

template <class Data>
Data& data_of(wl_resource* resource) {
  return *static_cast<Data*>(wl_resource_get_user_data(resource));
}

inline wl_resource* make_resource(wl_client* client, const wl_interface& interface, int version,
                                  std::uint32_t id, const void* requests, void* data = nullptr,
                                  wl_resource_destroy_func_t on_destruction = nullptr) {
  wl_resource* resource = wl_resource_create(client, &interface, version, id);
  wl_resource_set_implementation(resource, requests, data, on_destruction);
  return resource;
}

/// Resources that wait for one event. Any that the client destroys first leaves by itself.
class Waiting {
 public:
  Waiting() { wl_list_init(&list_); }
  ~Waiting() { answer(ignore); }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

  void add(wl_client* client, const wl_interface& interface, std::uint32_t id) {
    const auto leave = [](wl_resource* resource) { wl_list_remove(wl_resource_get_link(resource)); };
    wl_list_insert(list_.prev,
                   wl_resource_get_link(make_resource(client, interface, 1, id, nullptr, nullptr, leave)));
  }
  void move_to(Waiting& other) {
    wl_list_insert_list(other.list_.prev, &list_);
    wl_list_init(&list_);
  }
  /// Sends each its event, and destroys it.
  template <class Send>
  void answer(Send send) {
    while (wl_list_empty(&list_) == 0) {
      wl_resource* resource = wl_resource_from_link(list_.next);
      send(resource);
      wl_resource_destroy(resource);
    }
  }

 private:
  wl_list list_{};
};

}  // namespace virtual_monitor
