#pragma once

#include <string>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// What to measure a model on: the data set in the folder or, if that is empty, invented values.
std::vector<Tensor> SampleInputs(const Graph& graph, const std::string& data_folder);

}  // namespace sylvite
