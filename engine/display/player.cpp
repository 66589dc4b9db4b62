#include "engine/display/display.hpp"
#include "engine/display/windows.hpp"

namespace panum {

void play_in_window(const std::string& title, glm::ivec2 size_px, double frame_hz,
                    const std::function<std::span<const std::uint8_t>()>& next_frame) {
  const Video video(true);
  const RigWindows::Window window(SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_CENTERED,
                                                   SDL_WINDOWPOS_CENTERED, size_px.x, size_px.y, 0),
                                  SDL_DestroyWindow);
  if (!window) fail("cannot open a window: {}", SDL_GetError());
  auto due_us = static_cast<double>(now_us());
  for (auto rgb = next_frame(); !rgb.empty(); rgb = next_frame()) {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) {
        return;
      }
    }
    SDL_Surface* surface = SDL_GetWindowSurface(window.get());
    if (surface == nullptr) fail("cannot draw in the window: {}", SDL_GetError());
    SDL_ConvertPixels(std::min(size_px.x, surface->w), std::min(size_px.y, surface->h), SDL_PIXELFORMAT_RGB24,
                      rgb.data(), 3 * size_px.x, surface->format->format, surface->pixels, surface->pitch);
    SDL_UpdateWindowSurface(window.get());
    due_us += 1e6 / frame_hz;
    SDL_Delay(static_cast<Uint32>(std::max(0.0, due_us - static_cast<double>(now_us())) / 1000));
  }
}

}  // namespace panum
