#pragma once

// A model's inputs and outputs as files. All of these throw UserError, naming the file.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "driver/data/values.h"
#include "frontend/ports/camera.h"

namespace sylvite {

// Reads KIND_0.pb, KIND_1.pb and so on, one for each slot. Tensors go by position, unless the names
// inside them are the slots' in another order.
std::vector<NamedValue> ReadDataSet(const std::filesystem::path& folder, std::string_view kind,
                                    const std::vector<Slot>& slots);

// The tensors, by name, of each file in a data set whose own name starts with "inner".
std::map<std::string, Tensor> ReadInnerValues(const std::filesystem::path& folder);

// Each argument is NAME=FILE, or a FILE whose tensors' own names say where they go. A model's only
// input needs no name. An optional or a state that is left out is not `present`. An input with a
// camera may be given a picture.
std::vector<NamedValue> ReadNamedInputs(const std::vector<std::string>& arguments,
                                        const std::vector<Slot>& slots,
                                        const std::map<std::string, Camera>& cameras);

// The file's only tensor, or else the one called `name`.
Tensor ReadTensorFor(const std::string& name, const std::filesystem::path& path);

enum class OutputFormat : uint8_t {
  kDataSet,  // output_K.pb
  kNumPy,    // NAME.npy, or NAME.pb for a sequence or an optional
};

// Gives the path of each.
std::vector<std::filesystem::path> WriteOutputs(const std::vector<NamedValue>& outputs,
                                                const std::vector<Slot>& slots,
                                                const std::filesystem::path& folder,
                                                OutputFormat format);

}  // namespace sylvite
