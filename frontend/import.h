#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "ir/dim.h"
#include "ir/graph.h"

namespace sylvite {

struct ImportOptions {
  // A tensor, or its elements as text, with commas between.
  using Fixed = std::variant<std::string, Tensor>;

  // One extent of --shape: a range, or for an output the name of an input's dimension.
  struct Extent {
    int64_t min = 0, max = kMaxDim;
    std::string name;
    Interval range() const { return {min, max}; }
  };

  // --dim: the range of a named dimension. One without a name is called INPUT[AXIS].
  std::map<std::string, Interval> dims;
  // --shape: each extent of an input, or of an output.
  std::map<std::string, std::vector<Extent>> shapes;
  // --fix: inputs that are constants.
  std::map<std::string, Fixed> fixed;
  // --outputs: the values to compute, if not the model's own outputs.
  std::vector<std::string> outputs;
  // --max-trips: a bound on loops that have no limit of their own.
  std::optional<int64_t> max_trips;
  // --state: for an input, the output that gives its value in the next call.
  std::map<std::string, std::string> states;
  // --part: names whose axes need not be equal. Each such axis is a dimension of its own.
  std::set<std::string> parted;
};

struct ImportedModel {
  // An input or output, for display.
  struct Entry {
    std::string name;
    std::string type;  // As in "f32[n,3]".
  };

  // One of the main graph's nodes.
  struct Producer {
    std::string origin;  // As errors name it.
    std::vector<std::string> outputs;
  };

  Graph graph;  // Incomplete if there are faults.
  int64_t opset = 0;
  std::vector<Entry> inputs, outputs;
  std::vector<Producer> nodes;                 // Each after those that it reads.
  std::map<std::string, int> operator_counts;  // Subgraphs' nodes included.
  // For each name that several axes of the inputs have in the file: those inputs and axes.
  std::map<std::string, std::vector<std::pair<std::string, size_t>>> shared_names;
  // All that stops the model from compiling, a line each. Each starts with the file's name.
  std::vector<std::string> faults;
};

// Throws one UserError whose lines are the faults, if there are any.
ImportedModel ImportModel(const std::filesystem::path& path, const ImportOptions& options = {});

// Returns the faults instead. It still throws if the file is no model, or an option is wrong.
ImportedModel ExamineModel(const std::filesystem::path& path, const ImportOptions& options = {});

}  // namespace sylvite
