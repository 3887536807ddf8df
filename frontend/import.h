#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "frontend/ports/options.h"
#include "ir/graph.h"
#include "ir/passes/compress_weights.h"

namespace sylvite {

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
  SharedNames shared_names;
  Compression compression;  // By --weights.
  // All that stops the model from compiling, a line each. Each starts with the file's name.
  std::vector<std::string> faults;
};

// Throws one UserError whose lines are the faults, if there are any.
ImportedModel ImportModel(const std::filesystem::path& path, const ImportOptions& options = {});

// Returns the faults instead. It still throws if the file is no model, or an option is wrong.
ImportedModel ExamineModel(const std::filesystem::path& path, const ImportOptions& options = {});

}  // namespace sylvite
