#pragma once

// A case is a folder with a model, data sets and tolerances. All of these throw UserError.

#include <filesystem>
#include <string_view>
#include <vector>

#include "driver/data/compare.h"
#include "driver/data/values.h"

namespace sylvite {

inline constexpr std::string_view kFirstDataSet = "test_data_set_0";

// It warns of keys that it does not know.
Tolerance ReadTolerance(const std::filesystem::path& folder);

std::vector<std::filesystem::path> FindDataSets(const std::filesystem::path& folder);

// Refuses a folder in which SaveCase would replace files that it did not write itself.
void RequireRoomForCase(const std::filesystem::path& folder, const std::filesystem::path& model);

// `made` holds a copy of `model`, and a data set that lacks only its inputs.
void SaveCase(const std::filesystem::path& folder, const std::filesystem::path& model,
              const std::filesystem::path& made, const std::vector<NamedValue>& inputs,
              const std::vector<Slot>& slots, const Tolerance& tolerance);

}  // namespace sylvite
