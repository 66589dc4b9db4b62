#pragma once

#include <string>
#include <vector>

#include "tests/stand_ins/virtual_monitor/resources.hpp"

namespace virtual_monitor {

struct Settings {
  int width = 400, height = 300, outputs = 1;
  double hz = 60;
  /// Of each output's refreshes behind those of the one before.
  double lag_ms = 0;
  /// Ways of being a display that cannot be trusted.
  bool no_presentation = false, estimated_times = false, variable_refresh = false;
  /// Report times on CLOCK_REALTIME. The log keeps to CLOCK_MONOTONIC.
  bool other_clock = false;
};

/// What a client has committed, and waits to have shown.
struct Update {
  /// Empty if there is no new picture.
  std::vector<std::uint32_t> pixels;
  nanoseconds committed{};
  Waiting frame_callbacks, feedback;
};

/// One monitor. Its refreshes lie on a fixed grid, however late this program wakes for them.
class Output {
 public:
  Output(wl_display* display, const Settings& settings, int number, nanoseconds start);

  /// The update of the window that fills it; null for none.
  Update* source = nullptr;
  /// This many new pictures from now on each miss a refresh, one in every `drop_spacing`.
  int drops = 0, drop_spacing = 1;
  /// As behind a lock screen: nothing is shown, and nothing is answered.
  bool is_covered = false;

  /// With a variable refresh, a picture that comes late is shown at once.
  void notice_commit();
  void save_picture(const std::string& path) const;

 private:
  void bind(wl_client* client, std::uint32_t version, std::uint32_t id);
  void start_timer() const;
  [[nodiscard]] nanoseconds time_of(std::int64_t refresh) const;
  void refresh();
  bool drops_this_one();
  void show(nanoseconds time);
  void log_picture(nanoseconds time) const;

  const Settings& settings_;
  int number_, timer_;
  nanoseconds start_, last_shown_{};
  std::int64_t refreshes_ = 0;
  int pictures_since_drop_ = 0;
  std::vector<std::uint32_t> pixels_;
};

}  // namespace virtual_monitor
