#include "engine/display/input.hpp"

#include <SDL.h>

#include "stimuli/base/text.hpp"

namespace panum {
namespace {

std::string name_of(const SDL_Keysym& key) {
  // By position, because some layouts need Shift for digits.
  if (key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_0) {
    return std::to_string((key.scancode - SDL_SCANCODE_1 + 1) % 10);
  }
  const std::string name = replace_all(lower_case(SDL_GetKeyName(key.sym)), "keypad ", "");
  return name == "enter" ? "return" : name;
}

InputEvent::Kind kind_of(bool pressed) { return pressed ? InputEvent::down : InputEvent::up; }

}  // namespace

void Input::add(InputEvent::Kind kind, std::string_view name) {
  const InputEvent event(now_us(), kind, name);
  const std::lock_guard lock(mutex_);
  if (added_ - taken_ == queue_.size()) ++taken_;
  queue_[added_++ % queue_.size()] = event;
}

std::optional<InputEvent> Input::take() {
  const std::lock_guard lock(mutex_);
  if (taken_ == added_) return std::nullopt;
  return queue_[taken_++ % queue_.size()];
}

void Input::pump(Controls& controls) {
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    switch (event.type) {
      case SDL_QUIT:
        controls.stop = true;
        break;
      case SDL_KEYDOWN:
      case SDL_KEYUP:
        add(event.key.repeat != 0 ? InputEvent::repeat : kind_of(event.type == SDL_KEYDOWN),
            name_of(event.key.keysym));
        break;
      case SDL_MOUSEBUTTONDOWN:
      case SDL_MOUSEBUTTONUP:
        if (event.button.button >= SDL_BUTTON_LEFT && event.button.button <= SDL_BUTTON_RIGHT) {
          add(kind_of(event.type == SDL_MOUSEBUTTONDOWN),
              std::array{"mouseleft", "mousemiddle", "mouseright"}[event.button.button - 1U]);
        }
        break;
      case SDL_JOYDEVICEADDED:
        SDL_JoystickOpen(event.jdevice.which);
        break;
      case SDL_JOYBUTTONDOWN:
      case SDL_JOYBUTTONUP:
        add(kind_of(event.type == SDL_JOYBUTTONDOWN), fmt::format("button{}", event.jbutton.button + 1));
        break;
      case SDL_JOYHATMOTION: {
        const int changed = std::exchange(hats_[event.jhat.which], event.jhat.value) ^ event.jhat.value;
        for (const auto& [bit, name] : {std::pair(SDL_HAT_LEFT, "padleft"),
                                        {SDL_HAT_RIGHT, "padright"},
                                        {SDL_HAT_UP, "padup"},
                                        {SDL_HAT_DOWN, "paddown"}}) {
          if ((changed & bit) != 0) add(kind_of((event.jhat.value & bit) != 0), name);
        }
        break;
      }
      default:
        break;
    }
  }
}

}  // namespace panum
