#pragma once

// A model's inputs and outputs as files. All of these throw UserError, naming the file.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.h"
#include "ir/tensor.h"

namespace sylvite {

// Reads KIND_0.pb, KIND_1.pb and so on, one for each port. They go by position, unless the names
// inside them are the ports' in another order.
std::vector<Tensor> ReadDataSet(const std::filesystem::path& folder, std::string_view kind,
                                const std::vector<Port>& ports);

// Each argument is NAME=FILE, or a FILE whose tensors' own names say where they go. A model's only
// input needs no name.
std::vector<Tensor> ReadNamedInputs(const std::vector<std::string>& arguments,
                                    const std::vector<Port>& ports);

enum class OutputFormat : uint8_t {
  kDataSet,  // output_K.pb
  kNumPy,    // NAME.npy
};

// Gives the path of each.
std::vector<std::filesystem::path> WriteOutputs(const std::vector<Tensor>& outputs,
                                                const std::vector<Port>& ports,
                                                const std::filesystem::path& folder,
                                                OutputFormat format);

}  // namespace sylvite
