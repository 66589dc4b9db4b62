// Text goes through the rasteriser like any other layer, so it has the same pixels with or without a display.
#include "stimuli/base/text.hpp"

#include <ft2build.h>
#include <utf8.h>
#include FT_FREETYPE_H

#include <memory>

#include "stimuli/base/embedded.hpp"
#include "stimuli/layers/common.hpp"
#include "stimuli/layers/layers.hpp"

namespace panum {

EmbeddedFiles embedded_fonts();

namespace {

constexpr double line_spacing = 1.35;  // in ems, as are all lengths in Font and Layout

class Font {
 public:
  Font() {
    const std::string_view bytes = embedded_fonts().front().bytes;
    if (FT_Init_FreeType(&library_) != 0 ||
        FT_New_Memory_Face(library_, reinterpret_cast<const FT_Byte*>(bytes.data()), std::ssize(bytes), 0,
                           &face_) != 0) {
      fail("cannot load the built-in font");
    }
  }
  ~Font() { FT_Done_FreeType(library_); }
  Font(const Font&) = delete;
  Font& operator=(const Font&) = delete;

  double width(const std::string& text) {
    double total = 0;
    for (const char32_t letter : utf8::utf8to32(text)) total += advance(letter);
    return total;
  }

  // Adds a line that starts at `pen_px` to `ink`. Unhinted, so that it can sit between pixels.
  void draw(const std::string& text, glm::dvec2 pen_px, double em_px, EyeImage& ink) {
    FT_Set_Char_Size(face_, 0, std::lround(em_px * 64), 72, 72);
    for (const char32_t letter : utf8::utf8to32(text)) {
      const glm::ivec2 whole(std::floor(pen_px.x), std::floor(pen_px.y));
      FT_Vector fraction{std::lround((pen_px.x - whole.x) * 64), -std::lround((pen_px.y - whole.y) * 64)};
      FT_Set_Transform(face_, nullptr, &fraction);
      if (FT_Load_Char(face_, letter, FT_LOAD_RENDER | FT_LOAD_NO_HINTING) != 0) {
        fail("cannot draw text this large");
      }
      const FT_Bitmap& bitmap = face_->glyph->bitmap;
      const int left = whole.x + face_->glyph->bitmap_left;
      const int top = whole.y - face_->glyph->bitmap_top;
      const Rect box =
          Rect{left, top, left + static_cast<int>(bitmap.width), top + static_cast<int>(bitmap.rows)}.within(
              ink.patch);
      for (int y = box.y0; y < box.y1; ++y) {
        for (int x = box.x0; x < box.x1; ++x) {
          float& pixel = *(ink.pixels.begin() + ink.patch.index(x, y));
          pixel = std::min(
              1.0F, pixel + static_cast<float>(bitmap.buffer[(y - top) * bitmap.pitch + x - left]) / 255);
        }
      }
      FT_Set_Transform(face_, nullptr, nullptr);
      pen_px.x += advance(letter) * em_px;
    }
  }

 private:
  double advance(char32_t letter) {
    if (letter == U'\t') letter = U' ';
    if (FT_Get_Char_Index(face_, letter) == 0 || FT_Load_Char(face_, letter, FT_LOAD_NO_SCALE) != 0) {
      refuse("the font (DejaVu Sans) has no character U+{:04X}", static_cast<unsigned>(letter));
    }
    return static_cast<double>(face_->glyph->metrics.horiAdvance) / face_->units_per_EM;
  }

  FT_Library library_ = nullptr;
  FT_Face face_ = nullptr;
};

Font& font() {
  thread_local Font font;
  return font;
}

struct Layout {
  std::vector<std::string> lines;
  glm::dvec2 size{};
};

Layout lay_out(const LayerInput& input) {
  const double screen_deg = input.viewing.width_px / input.viewing.px_per_deg();
  const double room = input.values.number_or("wrap_deg", 0.85 * screen_deg) / input.values.number("size_deg");
  Layout layout;
  for (const std::string& paragraph : split(replace_all(input.values.text("text"), "\t", " "), '\n')) {
    layout.lines.emplace_back();
    for (const std::string& word : split(trim(paragraph), ' ')) {
      std::string longer = layout.lines.back().empty() ? word : layout.lines.back() + " " + word;
      if (longer != word && font().width(longer) > room) {
        layout.lines.push_back(word);
      } else {
        layout.lines.back() = std::move(longer);
      }
    }
  }
  for (const std::string& line : layout.lines) layout.size.x = std::max(layout.size.x, font().width(line));
  layout.size.y = line_spacing * static_cast<double>(layout.lines.size());
  return layout;
}

Placement place(const LayerInput& input) {
  return place_flat_shapes(input, lay_out(input).size * input.values.number("size_deg"));
}

PerEye<Paint> paint(const LayerInput& input, const Placement& placement) {
  const Layout layout = lay_out(input);
  const double em_px = input.values.number("size_deg") * input.viewing.px_per_deg();
  const auto shading = [&](const Aperture& aperture) -> Shading {
    auto ink = std::make_shared<EyeImage>();
    ink->patch = aperture.bounds().within(input.viewing.screen());
    ink->pixels.resize(ink->patch.area());
    double baseline = 1 - layout.size.y / 2;
    for (const std::string& line : layout.lines) {
      // FreeType counts from pixel corners, half a pixel before our centres.
      font().draw(line, aperture.centre_px + 0.5 + glm::dvec2(-font().width(line) / 2, baseline) * em_px,
                  em_px, *ink);
      baseline += line_spacing;
    }
    return [ink, level = static_cast<float>(input.values.number("luminance"))](
               int x, int y, std::span<float> luminance, std::span<float> opacity) {
      std::ranges::fill(luminance, level);
      ink->read({x, y, x + static_cast<int>(opacity.size()), y + 1}, opacity);
    };
  };
  return {shading(placement.apertures[left_eye]), shading(placement.apertures[right_eye])};
}

}  // namespace

LayerType text_layer() {
  using P = Parameter;
  return {"text",
          1,
          "Centred lines of text in DejaVu Sans, left to right.",
          ParameterTable{
              P::text("text", P::required, "what to show"),
              P::number("size_deg", 0.7, 0.05, 30, "height of the type"),
              P::number("wrap_deg", P::unset, 0.1, 180, "longest line; by default 85% of the screen"),
              luminance_parameter(1),
          } + flat_parameters(),
          flat_fusion,
          place,
          paint};
}

}  // namespace panum
