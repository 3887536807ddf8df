#include "driver/commands/case_folder.h"

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <nlohmann/json.hpp>

#include "driver/commands/options.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"
#include "support/error.h"
#include "support/files.h"
#include "support/quote.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMark = "Saved by sylvite check, with ONNX Runtime's outputs.";
constexpr std::string_view kMarkOfCopy = " The model is a copy.";

bool IsModelOf(const fs::path& folder, const fs::path& model) {
  std::error_code missing;
  return fs::equivalent(folder / "model.onnx", model, missing);
}

}  // namespace

Tolerance ReadTolerance(const fs::path& folder) {
  // The rest are notes. ONNX's own cases have the last two.
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"rtol", "atol", "of_peak", "l2", "dims", "macs", "why", "model_name", "url"});
  Tolerance tolerance;
  const fs::path path = folder / (fs::exists(folder / "case.json") ? "case.json" : "data.json");
  if (!fs::exists(path)) return tolerance;
  try {
    const auto json = nlohmann::json::parse(ReadFile(path));
    for (const auto& [key, value] : json.items()) {
      if (std::ranges::count(kKeys, key) != 0) continue;
      Warn(std::format("{}: {} is ignored; the tolerances are rtol, atol, of_peak and l2",
                       path.string(), Quote(key)));
    }
    tolerance.of_peak = json.value("of_peak", tolerance.of_peak);
    tolerance.rtol = json.value("rtol", tolerance.rtol);
    tolerance.atol = json.value("atol", tolerance.atol);
    if (json.contains("l2") && !json["l2"].is_null()) tolerance.l2 = json["l2"].get<double>();
  } catch (const nlohmann::json::exception& error) {
    throw UserError("{}: {}", path.string(), error.what());
  }
  return tolerance;
}

std::vector<fs::path> FindDataSets(const fs::path& folder) {
  // Ordering by length first puts 10 after 9.
  std::map<std::pair<size_t, std::string>, fs::path> ordered;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("test_data_set_") && entry.is_directory()) {
      ordered[{name.size(), name}] = entry.path();
    }
  }
  if (ordered.empty()) throw UserError("there is no test_data_set_K folder to check it against");
  std::vector<fs::path> data_sets;
  for (const auto& [key, path] : ordered) data_sets.push_back(path);
  return data_sets;
}

void RequireRoomForCase(const fs::path& folder, const fs::path& model) {
  // A case that was saved around the user's own model does not own that file.
  const std::string notes = fs::exists(folder / "case.json") ? ReadFile(folder / "case.json") : "";
  const bool owns_data = notes.find(kMark) != std::string::npos;
  const bool owns_model = IsModelOf(folder, model) || notes.find(kMarkOfCopy) != std::string::npos;
  for (const auto& [name, is_ours] : {std::pair<std::string_view, bool>("model.onnx", owns_model),
                                      {"model.data", owns_model},
                                      {"case.json", owns_data},
                                      {kFirstDataSet, owns_data}}) {
    if (is_ours || !fs::exists(folder / name)) continue;
    throw UserError("{} exists, and check did not write it; give -o another folder",
                    (folder / name).string());
  }
}

void SaveCase(const fs::path& folder, const fs::path& model, const fs::path& made,
              const std::vector<NamedValue>& inputs, const std::vector<Slot>& slots,
              const Tolerance& tolerance) {
  std::list<std::string> contents;
  std::vector<FileContents> files;
  const auto add = [&](const fs::path& path, std::string bytes) {
    files.push_back({folder / path, contents.emplace_back(std::move(bytes))});
  };
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(made)) {
    const fs::path name = file.path().lexically_relative(made);
    if (file.is_regular_file() && (name.has_parent_path() || !IsModelOf(folder, model)))
      add(name, ReadFile(file));
  }
  const fs::path data_set = kFirstDataSet;
  for (size_t i = 0; i < inputs.size(); ++i)
    add(data_set / std::format("input_{}.pb", i), EncodeValueProto(inputs[i], slots[i]));
  const nlohmann::json json = {
      {"rtol", tolerance.rtol},
      {"atol", tolerance.atol},
      {"of_peak", tolerance.of_peak},
      {"why", std::format("{}{}", kMark, IsModelOf(folder, model) ? "" : kMarkOfCopy)}};
  add("case.json", json.dump() + "\n");
  WriteFiles(files);
  // An earlier check may have left more files. Those of other names are the user's.
  const llvm::Regex ours("^(input|output|inner)_[0-9]+\\.pb$");
  for (const fs::directory_entry& file : fs::directory_iterator(folder / data_set)) {
    if (ours.match(file.path().filename().string()) &&
        std::ranges::count(files, file.path(), &FileContents::path) == 0)
      fs::remove(file);
  }
}

}  // namespace sylvite
