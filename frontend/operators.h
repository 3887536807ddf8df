#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "frontend/node_context.h"

namespace sylvite {

// How an operator of the standard domain is imported, from one opset to another inclusive.
struct OperatorRow {
  std::string_view name;
  int64_t first_opset, last_opset;
  Importer importer;
};

// In alphabetical order.
const std::vector<OperatorRow>& OperatorTable();

// Null if no row covers it.
const Importer* FindImporter(std::string_view name, int64_t opset);

}  // namespace sylvite
