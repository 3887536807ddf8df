#include "frontend/ports/camera.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>
#include <string>

#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

using Words = std::vector<std::string>;

template <typename T>
T Choose(const std::string& key, const Words& words, const std::map<std::string, T>& choices) {
  if (words.size() == 1 && choices.contains(words[0])) return choices.at(words[0]);
  throw UserError("{} must be one of {}", key,
                  CommaList(choices, [](const auto& choice) { return choice.first; }));
}

std::vector<double> Numbers(const std::string& key, const Words& words, bool for_each_channel) {
  if (words.size() != 1 && (!for_each_channel || words.size() != 3))
    throw UserError("{} takes one number{}", key, for_each_channel ? " or three" : "");
  std::vector<double> numbers;
  for (const std::string& word : words) {
    const char* last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data(), last, numbers.emplace_back());
    if (error != std::errc() || end != last || !std::isfinite(numbers.back()))
      throw UserError("{}: {} is not a number", key, Quote(word));
  }
  return numbers;
}

void Set(Camera& camera, const std::string& key, const Words& words) {
  using enum Camera::Format;
  if (key == "the format") {
    camera.format = Choose<Camera::Format>(
        key, words,
        {{"rgb", kRgb}, {"bgr", kBgr}, {"grey", kGrey}, {"gray", kGrey}, {"nv12", kNv12}});
  } else if (key == "yuv") {
    camera.yuv = Choose<YuvCoding>(key, words,
                                   {{"bt601", {}},
                                    {"bt601-full", {.is_full_range = true}},
                                    {"bt709", {0.2126, 0.0722}},
                                    {"bt709-full", {0.2126, 0.0722, true}}});
  } else if (key == "fit") {
    camera.letterboxes = Choose<bool>(key, words, {{"resize", false}, {"letterbox", true}});
  } else if (key == "fill") {
    camera.fill = Numbers(key, words, /*for_each_channel=*/false)[0];
    if (camera.fill < 0 || camera.fill > 255) throw UserError("fill must be in 0..255");
  } else if (key == "order") {
    camera.wants_bgr = Choose<bool>(key, words, {{"rgb", false}, {"bgr", true}});
  } else if (key == "layout") {
    camera.has_channels_last = Choose<bool>(key, words, {{"nchw", false}, {"nhwc", true}});
  } else if (key == "range") {
    camera.range = Numbers(key, words, /*for_each_channel=*/false)[0];
    if (camera.range <= 0) throw UserError("range must be above 0");
  } else if (key == "mean") {
    camera.mean = Numbers(key, words, /*for_each_channel=*/true);
  } else if (key == "deviation") {
    camera.deviation = Numbers(key, words, /*for_each_channel=*/true);
    if (std::ranges::min(camera.deviation) <= 0) throw UserError("deviation must be above 0");
  } else {
    throw UserError(
        "there is no setting {}; the settings are: fit, fill, mean, deviation, range, "
        "order, layout, yuv",
        Quote(key));
  }
}

}  // namespace

Camera ParseCamera(std::string_view text) {
  // A part without a key goes on with the list before it.
  std::string key = "the format";
  std::map<std::string, Words> settings = {{key, {}}};
  for (const auto part : std::views::split(text, ',')) {
    std::string word(part.begin(), part.end());
    if (const size_t equals = word.find('='); equals != std::string::npos) {
      key = word.substr(0, equals);
      if (settings.contains(key)) throw UserError("{} is given twice", Escape(key));
      word.erase(0, equals + 1);
    }
    settings[key].push_back(word);
  }
  Camera camera;
  for (const auto& [name, words] : settings) Set(camera, name, words);
  return camera;
}

}  // namespace sylvite
