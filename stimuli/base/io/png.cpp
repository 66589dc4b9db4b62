#include "stimuli/base/io/png.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "stimuli/base/error.hpp"

namespace panum {
namespace {

// It outranks a gamma and a profile (PNG, third edition), and numbers its curves as ITU-T H.273 does.
constexpr std::array<png_byte, 5> code_points_chunk{"cICP"};
constexpr int linear_curve = 8, srgb_curve = 13;

// The samples as the file holds them. libpng's own gamma conversion works in 8 bits, and loses the dark
// greys.
class Reading {
 public:
  explicit Reading(const Asset& file) : rest_(file.bytes) {
    png_set_read_fn(png_, this, [](png_structp png, png_bytep out, std::size_t count) {
      std::string_view& rest = static_cast<Reading*>(png_get_io_ptr(png))->rest_;
      if (count > rest.size()) png_error(png, "the file is cut short");
      std::memcpy(out, rest.data(), count);
      rest.remove_prefix(count);
    });
    png_set_user_limits(png_, max_picture_px, max_picture_px);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_ALWAYS, code_points_chunk.data(), 1);
    was_read = read();
  }
  ~Reading() { png_destroy_read_struct(&png_, &info_, nullptr); }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

  [[nodiscard]] glm::ivec2 size() const {
    return {png_get_image_width(png_, info_), png_get_image_height(png_, info_)};
  }
  [[nodiscard]] bool is_deep() const { return png_get_bit_depth(png_, info_) == 16; }
  [[nodiscard]] bool is_colour() const { return channels() >= 3; }
  [[nodiscard]] int channels() const { return png_get_channels(png_, info_); }
  [[nodiscard]] bool has(png_uint_32 chunk) const { return png_get_valid(png_, info_, chunk) != 0; }

  [[nodiscard]] const png_byte* row(int y) const { return png_get_rows(png_, info_)[y]; }

  [[nodiscard]] std::optional<int> named_curve() const {
    png_unknown_chunkp chunk = nullptr;
    if (png_get_unknown_chunks(png_, info_, &chunk) == 0 || chunk->size < 2) return std::nullopt;
    return chunk->data[1];
  }

  /// The power that gives light from a sample; nothing for sRGB, which writers also record as a gamma of
  /// 1/2.2.
  [[nodiscard]] std::optional<double> exponent() const {
    if (named_curve()) return named_curve() == linear_curve ? std::optional(1.0) : std::nullopt;
    double gamma = is_deep() ? 1 : 1 / 2.2;
    png_get_gAMA(png_, info_, &gamma);
    if (has(PNG_INFO_sRGB) || std::abs(gamma - 1 / 2.2) < 1e-3) return std::nullopt;
    return 1 / gamma;
  }

  bool was_read = false;
  std::string complaint;

 private:
  bool read() {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_read_png(png_, info_, PNG_TRANSFORM_EXPAND, nullptr);
    return true;
  }
  static void on_error(png_structp png, png_const_charp message) {
    static_cast<Reading*>(png_get_error_ptr(png))->complaint = message;
    png_longjmp(png, 1);
  }

  std::string_view rest_;
  png_structp png_ =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
  png_infop info_ = png_create_info_struct(png_);
};

std::vector<glm::vec2> pixels_of(const Reading& image, const std::string& file_name,
                                 std::optional<int> only = {}) {
  if (!image.was_read) {
    refuse("{} is not a readable PNG image of up to {} pixels each way: {}", file_name, max_picture_px,
           image.complaint);
  }
  const std::optional<int> curve = image.named_curve();
  if (curve && curve != linear_curve && curve != srgb_curve) {
    refuse("{} is encoded for video or a high dynamic range; save it as sRGB", file_name);
  }
  if (!curve && image.is_deep() && image.has(PNG_INFO_iCCP) && !image.has(PNG_INFO_gAMA) &&
      !image.has(PNG_INFO_sRGB)) {
    refuse(
        "{} has 16 bits and a colour profile, so it may be linear or not; save it as sRGB, or with no "
        "profile",
        file_name);
  }
  const bool is_deep = image.is_deep();
  const std::size_t top = is_deep ? 65535 : 255;
  const auto share = [&](std::size_t sample) { return static_cast<float>(sample) / static_cast<float>(top); };
  const std::optional<double> exponent = image.exponent();
  std::vector<float> light(top + 1);
  for (std::size_t sample = 0; sample <= top; ++sample) {
    const double level = share(sample);
    light[sample] = static_cast<float>(exponent ? std::pow(level, *exponent) : light_from_srgb(level));
  }
  const glm::ivec2 size = image.size();
  const int channels = image.channels();
  std::vector<glm::vec2> pixels;
  pixels.reserve(static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y));
  for (int y = 0; y < size.y; ++y) {
    const auto sample_at = [&, row = image.row(y)](int x, int channel) -> std::size_t {
      const std::ptrdiff_t at = std::ptrdiff_t{x} * channels + channel;
      return is_deep ? std::size_t{row[2 * at]} << 8 | row[2 * at + 1] : row[at];
    };
    for (int x = 0; x < size.x; ++x) {
      float luminance = light[sample_at(x, 0)];
      if (channels >= 3) {
        luminance = only ? light[sample_at(x, *only)]
                         : luminance_of(luminance, light[sample_at(x, 1)], light[sample_at(x, 2)]);
      }
      const float opacity = channels % 2 == 0 ? share(sample_at(x, channels - 1)) : 1;
      pixels.emplace_back(luminance * opacity, opacity);
    }
  }
  return pixels;
}

}  // namespace

PngFacts png_facts(const Asset& file) {
  static std::mutex mutex;
  static std::map<Seed, PngFacts> known;
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(file.hash); found != known.end()) return found->second;
  const Reading image(file);
  const auto is_grey = [](const glm::vec2& pixel) { return pixel.x != 0 && pixel.x != pixel.y; };
  const bool has_greys = std::ranges::any_of(pixels_of(image, file.name), is_grey);
  const bool is_plain = image.exponent() == 1.0 && (image.is_deep() || !image.is_colour());
  return known[file.hash] = {image.size(), has_greys && !is_plain};
}

std::vector<glm::vec2> decode_png(const Asset& file, std::optional<int> channel) {
  return pixels_of(Reading(file), file.name, channel);
}

double light_from_srgb(double level) {
  return level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
}

std::string encode_png(glm::ivec2 size, std::span<const std::uint8_t> samples) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<unsigned>(size.x);
  image.height = static_cast<unsigned>(size.y);
  image.format = samples.size() == std::size_t{image.width} * image.height ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &length, 0, samples.data(), 0, nullptr) == 0) {
    fail("cannot make a PNG image: {}", image.message);
  }
  bytes.resize(length);
  return bytes;
}

std::uint8_t srgb_level(float luminance) {
  const float light = std::clamp(luminance, 0.0F, 1.0F);
  const float encoded = light < 0.0031308F ? 12.92F * light : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
  return static_cast<std::uint8_t>(std::lround(255 * encoded));
}

}  // namespace panum
