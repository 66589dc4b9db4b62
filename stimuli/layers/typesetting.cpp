#include "stimuli/layers/typesetting.hpp"

#include <fribidi.h>
#include <utf8.h>
#include <utf8proc.h>

#include <numeric>

#include "stimuli/base/error.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

using Characters = std::vector<std::uint32_t>;

Characters characters_of(const std::string& text) {
  Characters characters;
  utf8::utf8to32(text.begin(), text.end(), std::back_inserter(characters));
  return characters;
}

utf8proc_category_t category_of(std::uint32_t character) {
  return utf8proc_category(static_cast<int>(character));
}
bool is_mark(std::uint32_t character) {
  return category_of(character) >= UTF8PROC_CATEGORY_MN && category_of(character) <= UTF8PROC_CATEGORY_ME;
}
bool is_invisible(std::uint32_t character) { return category_of(character) == UTF8PROC_CATEGORY_CF; }

// Chinese and Japanese have no spaces, and a line may end between any two of their characters.
bool may_break_between(std::uint32_t before, std::uint32_t after) {
  const auto is_wide = [](std::uint32_t character) {
    return utf8proc_charwidth(static_cast<int>(character)) == 2;
  };
  const bool closes =
      category_of(after) == UTF8PROC_CATEGORY_PO || category_of(after) == UTF8PROC_CATEGORY_PE;
  return is_wide(before) && is_wide(after) && !closes && category_of(before) != UTF8PROC_CATEGORY_PS;
}

std::vector<FriBidiCharType> bidi_types_of(const Characters& characters) {
  std::vector<FriBidiCharType> types(characters.size());
  fribidi_get_bidi_types(characters.data(), static_cast<int>(characters.size()), types.data());
  return types;
}

// Spaces, digits and marks take the script of the letter before them, or else of the first.
std::vector<hb_script_t> scripts_of(const Characters& characters) {
  const auto is_shared = [](hb_script_t script) {
    return script == HB_SCRIPT_COMMON || script == HB_SCRIPT_INHERITED;
  };
  std::vector<hb_script_t> scripts;
  for (const std::uint32_t character : characters) {
    scripts.push_back(hb_unicode_script(hb_unicode_funcs_get_default(), character));
  }
  const auto first = std::ranges::find_if_not(scripts, is_shared);
  hb_script_t current = first == scripts.end() ? HB_SCRIPT_COMMON : *first;
  for (hb_script_t& script : scripts) {
    if (!is_shared(script)) current = script;
    script = current;
  }
  return scripts;
}

class Paragraph {
 public:
  Paragraph(const std::string& text, const AssetPointer& font, bool plainly)
      : text_(text), font_(font), plainly_(plainly) {
    const std::vector<FriBidiCharType> types = bidi_types_of(characters_of(text));
    direction_ = fribidi_get_par_direction(types.data(), static_cast<int>(types.size()));
  }

  void wrap(double room, std::vector<TextLine>& lines) const {
    Characters line;
    const auto add = [&](const Characters& piece, bool after_space) {
      Characters longer = line;
      if (after_space && !line.empty()) longer.push_back(' ');
      longer.insert(longer.end(), piece.begin(), piece.end());
      const bool overflows = !line.empty() && shape(longer).width > room;
      if (overflows) lines.push_back(shape(line));
      line = overflows ? piece : longer;
    };
    for (const std::string& word : split(text_, ' ')) {
      Characters piece;
      bool after_space = true;
      for (const std::uint32_t character : characters_of(word)) {
        if (!piece.empty() && may_break_between(piece.back(), character)) {
          add(std::exchange(piece, {}), std::exchange(after_space, false));
        }
        piece.push_back(character);
      }
      add(piece, after_space);
    }
    lines.push_back(shape(line));
  }

 private:
  [[nodiscard]] std::vector<Font*> fonts_for(const Characters& characters) const {
    std::vector<Font*> fonts;
    for (const std::uint32_t character : characters) {
      Font* before = fonts.empty() ? &Font::of(font_) : fonts.back();
      if (is_invisible(character) || (is_mark(character) && before->has(character))) {
        fonts.push_back(before);
        continue;
      }
      fonts.push_back(Font::of(font_).has(character) ? &Font::of(font_) : &Font::of(nullptr));
      if (!fonts.back()->has(character)) {
        refuse(
            R"(the font ({}) has no character U+{:04X}; name a file that has it, as in font = "NotoSans.ttf")",
            font_ ? font_->name : "DejaVu Sans", character);
      }
    }
    return fonts;
  }

  [[nodiscard]] TextLine shape(const Characters& characters) const {
    TextLine line;
    if (characters.empty()) return line;
    // The Unicode bidirectional algorithm gives each character's direction, and their order from the left.
    const auto count = static_cast<int>(characters.size());
    const std::vector<FriBidiCharType> types = bidi_types_of(characters);
    std::vector<FriBidiBracketType> brackets(characters.size());
    fribidi_get_bracket_types(characters.data(), count, types.data(), brackets.data());
    std::vector<FriBidiLevel> levels(characters.size());
    std::vector<FriBidiStrIndex> from_left(characters.size());
    std::iota(from_left.begin(), from_left.end(), 0);
    FriBidiParType direction = direction_;
    if (fribidi_get_par_embedding_levels_ex(types.data(), brackets.data(), count, &direction,
                                            levels.data()) == 0 ||
        fribidi_reorder_line(0, types.data(), count, 0, direction, levels.data(), nullptr,
                             from_left.data()) == 0) {
      fail("cannot put the text in order");
    }

    const std::vector<hb_script_t> scripts = scripts_of(characters);
    const std::vector<Font*> fonts = fonts_for(characters);
    const auto style_at = [&](std::size_t place) {
      const auto i = static_cast<std::size_t>(from_left[place]);
      return std::tuple(levels[i], scripts[i], fonts[i]);
    };
    for (std::size_t first = 0; first < from_left.size();) {
      std::size_t last = first;
      while (last + 1 < from_left.size() && style_at(last + 1) == style_at(first) &&
             std::abs(from_left[last + 1] - from_left[last]) == 1) {
        ++last;
      }
      const auto [level, script, font] = style_at(first);
      const TextRun run{.start = static_cast<std::size_t>(std::min(from_left[first], from_left[last])),
                        .length = last - first + 1,
                        .script = script,
                        .right_to_left = level % 2 == 1};
      font->append(characters, run, plainly_, line);
      first = last + 1;
    }
    return line;
  }

  const std::string& text_;
  const AssetPointer& font_;
  bool plainly_;
  FriBidiParType direction_;
};

}  // namespace

bool needs_shaping(const std::string& text) {
  return std::ranges::any_of(characters_of(text), [](std::uint32_t character) {
    return is_mark(character) || is_invisible(character) ||
           FRIBIDI_IS_RTL(fribidi_get_bidi_type(character)) != 0;
  });
}

std::vector<TextLine> typeset(const std::string& text, const AssetPointer& font, double room) {
  const bool plainly = !font && !needs_shaping(text);
  std::vector<TextLine> lines;
  for (const std::string& paragraph : split(replace_all(text, "\t", " "), '\n')) {
    const std::string trimmed(trim(paragraph));
    Paragraph(trimmed, font, plainly).wrap(room, lines);
  }
  return lines;
}

}  // namespace panum
