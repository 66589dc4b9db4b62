// One font file: HarfBuzz chooses and places its glyphs, and FreeType draws them. Lengths are in ems.
#pragma once

#include <ft2build.h>
#include <hb.h>
#include FT_FREETYPE_H

#include <glm/vec2.hpp>
#include <memory>
#include <span>

#include "stimuli/base/image.hpp"
#include "stimuli/base/io/assets.hpp"

namespace panum {

class Font;

struct Glyph {
  Font* font;
  unsigned id;
  /// Rightwards and downwards from the start of the baseline.
  glm::dvec2 at;
};

struct TextLine {
  std::vector<Glyph> glyphs;
  double width = 0;
};

/// Characters of one script, direction and font, within a line.
struct TextRun {
  std::size_t start, length;
  hb_script_t script;
  bool right_to_left;
};

class Font {
 public:
  explicit Font(AssetPointer file);
  /// This thread's own copy of a file's font, or of the built-in one for null.
  static Font& of(const AssetPointer& file);

  [[nodiscard]] bool has(std::uint32_t character) const;
  /// Adds a run at the right end of the line. `plainly` leaves out kerning and ligatures.
  void append(std::span<const std::uint32_t> characters, const TextRun& run, bool plainly, TextLine& line);
  /// The top left and the bottom right of a glyph's ink.
  [[nodiscard]] std::array<glm::dvec2, 2> ink_box(const Glyph& glyph) const;
  /// Adds a glyph's coverage to `ink`. Unhinted, so that it can sit between pixels.
  void draw(unsigned id, glm::dvec2 pen_px, double em_px, EyeImage& ink);

 private:
  AssetPointer file_;
  std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> library_{nullptr, FT_Done_FreeType};
  FT_Face face_ = nullptr;  // goes with the library
  std::unique_ptr<hb_font_t, void (*)(hb_font_t*)> shaper_{nullptr, hb_font_destroy};
};

}  // namespace panum
