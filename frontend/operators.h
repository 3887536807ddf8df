#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "frontend/node_context.h"

namespace sylvite {

// How an operator is imported, from one opset of its domain to another inclusive. One outside the
// standard domain is named with its own, as in "ai.onnx.ml.Scaler".
struct OperatorRow {
  std::string_view name;
  int64_t first_opset, last_opset;
  Importer importer;
};

// In alphabetical order, the standard domain first.
const std::vector<OperatorRow>& OperatorTable();

// Null if no row covers it.
const Importer* FindImporter(std::string_view name, int64_t opset);
const Importer* FindImporter(const ModelNode& node);

// Whether the table has any operator of that domain.
bool IsKnownDomain(std::string_view domain);

}  // namespace sylvite
