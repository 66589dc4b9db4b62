// Words on the participant's screen.
#pragma once

#include "engine/trial/renderer.hpp"

namespace panum {

/// One phase of text that waits for Space.
Presentation message_screen(const std::string& text, double background, const Apparatus& apparatus,
                            const std::string& font = {});
/// A text layer that can be read against this background.
Layer text_on(const std::string& text, double background);

}  // namespace panum
