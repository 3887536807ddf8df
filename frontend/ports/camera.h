#pragma once

// What --camera says: the frames that a camera gives, and what the model wants made of them.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sylvite {

// The most pixels along a side, and the most bytes from row to row. A frame's bytes then have
// 32-bit indices.
inline constexpr int64_t kMostFrameSide = 16384, kMostFramePitch = 65536;

// How red, green and blue, from 0 to 255, are coded as Y, U and V.
struct YuvCoding {
  double red = 0.299, blue = 0.114;  // Their shares of the brightness, by BT.601.
  bool is_full_range = false;        // Otherwise Y spans 16..235, and U and V span 16..240.

  double green() const { return 1 - red - blue; }
  double black() const { return is_full_range ? 0 : 16; }
  // What a step of brightness, and one of B - Y and R - Y, come to in Y, U and V.
  std::array<double, 3> Steps() const {
    const double chroma = is_full_range ? 1 : 224.0 / 255;
    return {is_full_range ? 1 : 219.0 / 255, chroma / (2 - 2 * blue), chroma / (2 - 2 * red)};
  }
};

struct Camera {
  enum class Format : uint8_t { kRgb, kBgr, kGrey, kNv12 };
  Format format = Format::kRgb;
  YuvCoding yuv;

  bool letterboxes = false;
  double fill = 114;  // The grey around a letterboxed frame.

  bool wants_bgr = false;
  std::optional<bool> has_channels_last;  // By default, the input's shape tells.
  // The model gets (byte / 255 * range - mean) / deviation. By default the range is 1 for an input
  // of floats, and 255 for one of integers. The lists have one value, or one for each channel.
  std::optional<double> range;
  std::vector<double> mean = {0}, deviation = {1};

  int64_t pixel_bytes() const { return format == Format::kRgb || format == Format::kBgr ? 3 : 1; }
};

// From text such as "nv12,fit=letterbox,mean=0.485,0.456,0.406". Throws UserError.
Camera ParseCamera(std::string_view text);

}  // namespace sylvite
