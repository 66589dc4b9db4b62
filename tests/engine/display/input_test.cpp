#include "engine/display/input.hpp"

#include <SDL.h>

#include "tests/support/testing.hpp"

namespace panum::testing {

TEST_CASE("a gamepad's buttons and pad arrive under the names that experiments use", "[frames]") {
  SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
  REQUIRE(SDL_Init(SDL_INIT_JOYSTICK) == 0);
  const int index = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_UNKNOWN, 0, 4, 1);
  Input input;
  Controls controls;
  input.pump(controls);
  SDL_Joystick* pad = SDL_JoystickFromInstanceID(SDL_JoystickGetDeviceInstanceID(index));
  REQUIRE(pad != nullptr);
  SDL_JoystickSetVirtualButton(pad, 1, 1);
  input.pump(controls);
  for (const int direction : {SDL_HAT_UP, SDL_HAT_CENTERED}) {
    SDL_JoystickSetVirtualHat(pad, 0, static_cast<Uint8>(direction));
    input.pump(controls);
  }
  SDL_Quit();
  for (const auto& [name, kind] :
       {std::pair("Button2", InputEvent::down), {"PadUp", InputEvent::down}, {"PadUp", InputEvent::up}}) {
    const InputEvent event = input.take().value();
    CHECK(event.key() == key_name(name));
    CHECK(event.kind == kind);
  }
}

}  // namespace panum::testing
