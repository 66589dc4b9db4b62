#include "tests/stand_ins/virtual_monitor/output.hpp"

#include <fmt/format.h>
#include <presentation-time-server.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <span>

namespace virtual_monitor {
namespace {

timespec as_timespec(nanoseconds time) {
  return {time.count() / 1'000'000'000, time.count() % 1'000'000'000};
}

}  // namespace

Output::Output(wl_display* display, const Settings& settings, int number, nanoseconds start)
    : settings_(settings),
      number_(number),
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK)),
      start_(start + nanoseconds(std::llround(1e6 * settings.lag_ms * number))),
      pixels_(static_cast<std::size_t>(settings.width * settings.height)) {
  wl_global_create(display, &wl_output_interface, 2, this,
                   [](wl_client* client, void* self, std::uint32_t version, std::uint32_t id) {
                     static_cast<Output*>(self)->bind(client, version, id);
                   });
  const auto on_timer = [](int, std::uint32_t, void* self) {
    static_cast<Output*>(self)->refresh();
    return 0;
  };
  wl_event_loop_add_fd(wl_display_get_event_loop(display), timer_, WL_EVENT_READABLE, on_timer, this);
  start_timer();
}

void Output::bind(wl_client* client, std::uint32_t version, std::uint32_t id) {
  wl_resource* output =
      make_resource(client, wl_output_interface, static_cast<int>(version), id, nullptr, this);
  const std::string name = fmt::format("VIRTUAL-{}", number_);
  wl_output_send_geometry(output, number_ * settings_.width, 0, settings_.width / 4, settings_.height / 4,
                          WL_OUTPUT_SUBPIXEL_UNKNOWN, "Panum", name.c_str(), WL_OUTPUT_TRANSFORM_NORMAL);
  wl_output_send_mode(output, WL_OUTPUT_MODE_CURRENT, settings_.width, settings_.height,
                      static_cast<int>(1000 * settings_.hz));
  if (version >= WL_OUTPUT_DONE_SINCE_VERSION) wl_output_send_done(output);
}

nanoseconds Output::time_of(std::int64_t refresh) const {
  return start_ + nanoseconds(std::llround(1e9 * static_cast<double>(refresh) / settings_.hz));
}

void Output::start_timer() const {
  const itimerspec next{.it_value = as_timespec(time_of(refreshes_ + 1))};
  timerfd_settime(timer_, TFD_TIMER_ABSTIME, &next, nullptr);
}

void Output::refresh() {
  std::uint64_t expiries = 0;
  if (read(timer_, &expiries, sizeof expiries) < 0) return;
  while (time_of(refreshes_ + 1) <= now()) ++refreshes_;
  start_timer();
  const nanoseconds time = time_of(refreshes_);
  if (source == nullptr || is_covered || source->committed > time || drops_this_one()) return;
  show(time);
}

bool Output::drops_this_one() {
  if (drops == 0 || source->pixels.empty() || ++pictures_since_drop_ < drop_spacing) return false;
  --drops;
  pictures_since_drop_ = 0;
  fmt::print("dropped {} {}\n", number_, time_of(refreshes_).count());
  return true;
}

void Output::notice_commit() {
  const nanoseconds period = time_of(1) - time_of(0);
  if (!settings_.variable_refresh || now() < last_shown_ + period) return;
  start_ += now() - time_of(refreshes_);
  start_timer();
  show(time_of(refreshes_));
}

void Output::show(nanoseconds time) {
  if (!source->pixels.empty()) {
    pixels_ = std::move(source->pixels);
    source->pixels.clear();
    last_shown_ = time;
    log_picture(time);
  }
  static const nanoseconds other_clock_ahead = std::chrono::system_clock::now().time_since_epoch() - now();
  const timespec told = as_timespec(settings_.other_clock ? time + other_clock_ahead : time);
  const std::uint32_t from_hardware =
      WP_PRESENTATION_FEEDBACK_KIND_HW_CLOCK | WP_PRESENTATION_FEEDBACK_KIND_HW_COMPLETION;
  source->feedback.answer([&](wl_resource* feedback) {
    wp_presentation_feedback_send_presented(
        feedback, 0, static_cast<std::uint32_t>(told.tv_sec), static_cast<std::uint32_t>(told.tv_nsec),
        static_cast<std::uint32_t>(1e9 / settings_.hz), 0, static_cast<std::uint32_t>(refreshes_),
        WP_PRESENTATION_FEEDBACK_KIND_VSYNC | (settings_.estimated_times ? 0 : from_hardware));
  });
  source->frame_callbacks.answer([&](wl_resource* callback) {
    wl_callback_send_done(callback, static_cast<std::uint32_t>(time.count() / 1'000'000));
  });
}

// What photodiodes would see: a quarter, half and three quarters of the way across the middle row. Then the
// length of the blue line along the bottom.
void Output::log_picture(nanoseconds time) const {
  const auto width = static_cast<std::size_t>(settings_.width);
  const std::span middle_row =
      std::span(pixels_).subspan(static_cast<std::size_t>(settings_.height / 2) * width);
  const auto green_at = [&](std::size_t quarters) { return middle_row[quarters * width / 4] >> 8 & 0xff; };
  const auto is_blue = [](std::uint32_t pixel) { return (pixel & 0xffffff) == 0xff; };
  fmt::print("shown {} {} {} {} {} {} {}\n", number_, time.count(), refreshes_, green_at(1), green_at(2),
             green_at(3), std::ranges::count_if(std::span(pixels_).last(width), is_blue));
}

void Output::save_picture(const std::string& path) const {
  std::string ppm = fmt::format("P6 {} {} 255\n", settings_.width, settings_.height);
  for (const std::uint32_t pixel : pixels_) {
    for (const int shift : {16, 8, 0}) ppm += static_cast<char>(pixel >> shift);
  }
  std::ofstream(path, std::ios::binary) << ppm;
  fmt::print("saved {}\n", path);
}

}  // namespace virtual_monitor
