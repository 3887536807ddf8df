#include "driver/commands/model_options.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <ranges>

#include "driver/data/tensor_files.h"
#include "frontend/ports/camera.h"
#include "support/error.h"
#include "support/files.h"
#include "targets/target.h"

namespace sylvite {
namespace {

constexpr int kMostThreads = 256;

std::optional<int64_t> ParseExtent(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < 0 || value > kMaxDim)
    return std::nullopt;
  return value;
}

// "8" or "1..256".
std::optional<Interval> ParseRange(std::string_view text) {
  const size_t dots = text.find("..");
  const auto min = ParseExtent(text.substr(0, dots));
  const auto max = dots == std::string_view::npos ? min : ParseExtent(text.substr(dots + 2));
  if (!min || !max || *min > *max) return std::nullopt;
  return Interval{*min, *max};
}

// "1x3x1..224" or "nx10". Commas may take the place of each x, for a name that has one. Empty text
// is a scalar's.
std::optional<std::vector<ImportOptions::Extent>> ParseShape(std::string_view text) {
  const char separator = text.find(',') != std::string_view::npos ? ',' : 'x';
  if (text.ends_with(',')) text.remove_suffix(1);
  std::vector<ImportOptions::Extent> extents;
  for (auto part : std::views::split(text, separator)) {
    const std::string word(part.begin(), part.end());
    if (const std::optional<Interval> range = ParseRange(word)) {
      extents.push_back({range->min, range->max});
    } else if (word.find_first_not_of("0123456789.-") != std::string::npos) {
      extents.push_back({.name = word});
    } else {
      return std::nullopt;
    }
  }
  return extents;
}

// "2500000", "2.5MB" or "64KiB".
int64_t ParseBytes(const std::string& flag, const std::string& text) {
  constexpr double kMostBytes = 1e15;
  const std::map<std::string_view, double> units = {
      {"", 1},     {"B", 1},         {"kB", 1e3},      {"MB", 1e6},
      {"GB", 1e9}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
  double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const auto unit = units.find(end);
  if (error != std::errc() || unit == units.end() ||
      !(count >= 0 && count * unit->second <= kMostBytes)) {
    throw CLI::ValidationError(flag, text + " is not a size such as 2500000, 2.5MB or 64KiB");
  }
  return std::llround(count * unit->second);
}

std::optional<std::string> ParseName(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

// At the commas that are not within a subscript.
std::vector<std::string> SplitOutputs(const std::string& text) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (const char c : text) {
    depth += int{c == '['} - int{c == ']'};
    if (c == ',' && depth <= 0) {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  std::erase(names, "");
  return names;
}

// An option that may be repeated, takes NAME=VALUE, and fills `map`.
template <typename T>
void AddAssignments(CLI::App& command, const std::string& flag, std::map<std::string, T>& map,
                    std::optional<T> (*parse)(std::string_view), const std::string& form,
                    const std::string& help) {
  auto assign = [=, &map](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t equals = text.rfind('=');
      const auto value =
          equals == std::string::npos ? std::nullopt : parse(text.substr(equals + 1));
      if (!value) {
        throw CLI::ValidationError(
            flag, std::format("{} is not of the form {}{}", text, form,
                              std::is_same_v<T, std::string>
                                  ? ""
                                  : std::format(", with sizes up to {}", kMaxDim)));
      }
      if (!map.emplace(text.substr(0, equals), *value).second) {
        throw CLI::ValidationError(flag, text.substr(0, equals) + " is given twice");
      }
    }
  };
  command.add_option_function<std::vector<std::string>>(flag, assign, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

// The options that narrow down what is compiled.
void AddSpecializingOptions(CLI::App& command, ImportOptions& options) {
  auto fix = [&options](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t equals = text.find('=');
      if (equals == std::string::npos) {
        throw CLI::ValidationError("--fix", text + " is not of the form INPUT=VALUE_OR_FILE");
      }
      if (!options.fixed.emplace(text.substr(0, equals), text.substr(equals + 1)).second) {
        throw CLI::ValidationError("--fix", text.substr(0, equals) + " is given twice");
      }
    }
  };
  command.add_option_function<std::vector<std::string>>("--fix", fix, "Make an input a constant")
      ->type_name("INPUT=VALUE_OR_FILE")
      ->allow_extra_args(false);
  command
      .add_option("--free", options.freed,
                  "Take an input that has a default, and is otherwise a constant")
      ->type_name("INPUT")
      ->allow_extra_args(false);
  auto select = [&options](const std::vector<std::string>& texts) {
    for (const std::string& text : texts)
      std::ranges::copy(SplitOutputs(text), std::back_inserter(options.outputs));
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--outputs", select, "Compile only what these values, or parts of them, need")
      ->type_name("A,B[:,-1:]")
      ->allow_extra_args(false);
  static const std::map<std::string, WeightFormat> formats = {
      {"f16", WeightFormat::kF16}, {"int8", WeightFormat::kInt8}, {"int4", WeightFormat::kInt4}};
  const auto compress = [&options](const std::string& name) { options.weights = formats.at(name); };
  command.add_option_function<std::string>("--weights", compress, "Round float weights to this")
      ->check(CLI::IsMember({"f16", "int8", "int4"}));
  command.add_option("--max-trips", options.max_trips, "Bound loops with no limit of their own")
      ->check(CLI::Range(int64_t{1}, kMaxDim - 1));
}

void AddCameraOption(CLI::App& command, ImportOptions& options) {
  auto add = [&options](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      try {
        const size_t equals = text.find('=');
        if (equals == std::string::npos)
          throw UserError("{} is not of the form INPUT=FORMAT", text);
        if (!options.cameras.emplace(text.substr(0, equals), ParseCamera(text.substr(equals + 1)))
                 .second)
          throw UserError("{} is given twice", text.substr(0, equals));
      } catch (const UserError& error) {
        throw CLI::ValidationError("--camera", error.what());
      }
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--camera", add,
          "Make an image input take frames of rgb, bgr, grey or nv12 bytes, of any size. Settings: "
          "fit=resize|letterbox, fill, mean, deviation, range, order, layout, yuv")
      ->type_name("INPUT=FORMAT[,KEY=VALUE...]")
      ->allow_extra_args(false);
}

}  // namespace

void AddModelOptions(CLI::App& command, Arguments& arguments, bool many_targets) {
  std::vector<std::string> names = {"host"};
  for (const Target& target : AllTargets()) names.emplace_back(target.name);
  for (const Target& cpu : AllCpus()) names.emplace_back(cpu.name);
  CLI::Option* target =
      command.add_option("--target", arguments.targets,
                         many_targets ? "Default: host. May be repeated" : "Default: host");
  target->check(CLI::IsMember(names))->allow_extra_args(false);
  if (!many_targets) target->expected(1)->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  command.add_option("--os", arguments.os, "Whose rules the library follows. Default: linux")
      ->check(CLI::IsMember({"linux", "android"}));
  command.add_option("--threads", arguments.threads, "Threads to run on. Default: 1")
      ->check(CLI::Range(1, kMostThreads));
  command.add_option("--schedules", arguments.schedule_file, "Use tuned or edited schedules")
      ->type_name("FILE");
  command.add_option("--optimize", arguments.optimize, "What to favour. Default: speed")
      ->check(CLI::IsMember({"speed", "size"}));
  command.add_option("--precision", arguments.precision, "What to compute in. Default: f32")
      ->check(CLI::IsMember({"f32", "f16"}));
  const auto limit = [&arguments](const std::string& text) {
    arguments.max_workspace = ParseBytes("--max-workspace", text);
  };
  command.add_option_function<std::string>("--max-workspace", limit, "Meet this budget, or fail")
      ->type_name("BYTES");
  const auto flash = [&arguments](const std::string& text) {
    arguments.max_flash = ParseBytes("--max-flash", text);
  };
  command
      .add_option_function<std::string>("--max-flash", flash,
                                        "Fail if code and weights exceed this")
      ->type_name("BYTES");
  command.add_flag("--reuse-inputs", arguments.reuses_inputs,
                   "Let a call work in its inputs' memory");
  AddSpecializingOptions(command, arguments.import);
  AddCameraOption(command, arguments.import);
  AddAssignments(command, "--dim", arguments.import.dims, ParseRange, "NAME=8 or NAME=1..256",
                 "Fix or bound a dynamic dimension");
  AddAssignments(command, "--shape", arguments.import.shapes, ParseShape, "INPUT=1x3x1..224",
                 "Fix or bound each extent of an input, or assert an output's");
  command.add_option("--part", arguments.import.parted, "Let the axes of this name differ")
      ->type_name("NAME")
      ->allow_extra_args(false);
  AddAssignments(command, "--state", arguments.import.states, ParseName, "INPUT=OUTPUT",
                 "Carry a tensor from call to call. A * matches any text");
}

void ReadFixedFiles(ImportOptions& options) {
  for (auto& [name, value] : options.fixed) {
    const std::filesystem::path path = std::get<std::string>(value);
    if (const std::string type = ExtensionOf(path);
        type == ".npy" || type == ".npz" || type == ".pb") {
      value = ReadTensorFor(name, path);
    }
  }
}

}  // namespace sylvite
