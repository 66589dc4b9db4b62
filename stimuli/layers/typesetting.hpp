// From text in any script to lines of glyphs.
#pragma once

#include "stimuli/layers/font.hpp"

namespace panum {

/// Whether the text has more than separate characters from left to right: marks, joiners, or a script that
/// runs the other way.
bool needs_shaping(const std::string& text);

/// Wraps at `room` ems. What `font` lacks comes from the built-in one, and what both lack is refused. Text in
/// the built-in font that needs no shaping keeps each letter's own shape and width, as a reading study would
/// want.
std::vector<TextLine> typeset(const std::string& text, const AssetPointer& font, double room);

}  // namespace panum
