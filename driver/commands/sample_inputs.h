#pragma once

#include <string>
#include <vector>

#include "driver/data/values.h"
#include "ir/graph.h"

namespace sylvite {

// What to measure a model on: the data set in the folder or, if that is empty, invented values.
std::vector<Tensor> SampleInputs(const Graph& graph, const std::string& data_folder);

// What to check a model on, if the user gives nothing.
std::vector<NamedValue> SeededValues(const Interface& interface, uint64_t seed);

}  // namespace sylvite
