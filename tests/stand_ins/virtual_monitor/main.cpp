// A Wayland compositor that stands in for monitors, photodiodes and a finger.
//
//   virtual_monitor SOCKET [width=400] [height=300] [hz=60] [outputs=1] [lag_ms=0] [FLAG=1]...
//
// `Settings` explains these, and has the flags. Commands come on standard input, and it ends when that does:
//
//   key CODE, down CODE, up CODE    the codes are those of linux/input-event-codes.h
//   drop OUTPUT COUNT SPACING       COUNT pictures each miss a refresh, one in every SPACING
//   cover OUTPUT 1                  shows nothing and answers nothing, until `cover OUTPUT 0`
//   save OUTPUT FILE.ppm
//
// It logs to standard output, in nanoseconds of CLOCK_MONOTONIC:
//
//   shown OUTPUT TIME REFRESH LEFT MIDDLE RIGHT BLUE_LINE_PX
//   dropped OUTPUT TIME
//   key CODE TIME
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <map>
#include <span>
#include <sstream>

#include "tests/stand_ins/virtual_monitor/desktop.hpp"

namespace virtual_monitor {
namespace {

Settings read_settings(std::span<char*> arguments) {
  std::map<std::string, double> given;
  for (const std::string argument : arguments) {
    const std::size_t sign = argument.find('=');
    given[argument.substr(0, sign)] = std::stod(argument.substr(sign + 1));
  }
  Settings settings;
  const auto take = [&]<class Type>(const char* name, Type& value) {
    if (const auto entry = given.extract(name)) value = static_cast<Type>(entry.mapped());
  };
  take("width", settings.width);
  take("height", settings.height);
  take("outputs", settings.outputs);
  take("hz", settings.hz);
  take("lag_ms", settings.lag_ms);
  take("no_presentation", settings.no_presentation);
  take("estimated_times", settings.estimated_times);
  take("variable_refresh", settings.variable_refresh);
  take("other_clock", settings.other_clock);
  if (!given.empty()) throw std::runtime_error("unknown setting " + given.begin()->first);
  return settings;
}

void obey(const std::string& line, Desktop& desktop) {
  std::istringstream words(line);
  std::string command;
  std::uint32_t number = 0;
  words >> command >> number;
  if (command == "key" || command == "down") desktop.keyboard.send(number, true);
  if (command == "key" || command == "up") desktop.keyboard.send(number, false);
  if (command == "drop") words >> desktop.outputs.at(number).drops >> desktop.outputs.at(number).drop_spacing;
  if (command == "cover") words >> desktop.outputs.at(number).is_covered;
  if (std::string path; command == "save" && words >> path) desktop.outputs.at(number).save_picture(path);
}

// A letter at a time, so that no line waits unseen in a buffer.
int read_command(int input, std::uint32_t /*events*/, void* data) {
  Desktop& desktop = *static_cast<Desktop*>(data);
  std::string line;
  char letter = 0;
  while (read(input, &letter, 1) == 1 && letter != '\n') line += letter;
  letter == '\n' ? obey(line, desktop) : wl_display_terminate(desktop.display);
  return 0;
}

void serve(std::span<char*> arguments) {
  const Settings settings = read_settings(arguments.subspan(1));
  // Where that is allowed, it comes before Panum, as a monitor does.
  const sched_param priority{.sched_priority = 2};
  sched_setscheduler(0, SCHED_FIFO, &priority);
  wl_display* display = wl_display_create();
  Desktop desktop(display, settings);
  if (wl_display_add_socket(display, arguments[0]) != 0) throw std::runtime_error("cannot make the socket");
  wl_event_loop_add_fd(wl_display_get_event_loop(display), STDIN_FILENO, WL_EVENT_READABLE, read_command,
                       &desktop);
  fmt::print("ready\n");
  wl_display_run(display);
  wl_display_destroy_clients(display);
  wl_display_destroy(display);
}

}  // namespace
}  // namespace virtual_monitor

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    if (argc < 2) throw std::runtime_error("usage: virtual_monitor SOCKET [NAME=VALUE]...");
    virtual_monitor::serve({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
