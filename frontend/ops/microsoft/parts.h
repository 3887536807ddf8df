#pragma once

// What ONNX Runtime's float operators share.

#include <map>
#include <string>
#include <string_view>

#include "frontend/node_context.h"
#include "ir/math/formula.h"

namespace sylvite::microsoft {

Values ConvertEach(Builder& b, Values values, DType stored);

// The first output of an importer of the standard domain. `attributes` must hold the defaults too.
const Value* Delegate(NodeContext& node, const Importer& importer, const Values& inputs,
                      const std::map<std::string, Attribute>& attributes = {});

// Throws UserError if the value is null, or has another rank.
const Value* WithRank(const Value* value, int rank, std::string_view what);
// An input or a setting that ONNX Runtime has and Sylvite does not.
void Refuse(bool is_used, std::string_view what);

// The rows of a matrix at `ids`. One that is negative or past the end is a bad index.
const Value* LookUp(Builder& b, const Value* table, const Value* ids);

}  // namespace sylvite::microsoft
