#pragma once

#include <filesystem>

#include "ir/graph.h"
#include "targets/target.h"

namespace sylvite {

// Writes the static and shared libraries, `dense` and `lookup`, that the C programs here call.
void WriteModels(const Target& target, const std::filesystem::path& folder);

// It uses every routine.
Graph SearchModel();

// It sorts enough elements to need the sort's whole frame.
Graph SortingModel();

// Its kernels are small, and so it states little stack.
Graph ShallowModel();

// A GRU over up to 12 steps, and a softmax of each.
Graph RecurrentModel();

// Convolutions of each family, with tensors between them that dwarf its input and its output.
Graph ImageModel();

// It gives the image of 32x32 pixels that it makes of an NV12 frame.
Graph FrameModel();

}  // namespace sylvite
