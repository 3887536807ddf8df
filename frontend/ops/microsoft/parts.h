#pragma once

// What ONNX Runtime's float operators share.

#include <map>
#include <string>
#include <string_view>

#include "frontend/node_context.h"
#include "ir/math/formula.h"

namespace sylvite::microsoft {

// Converts the node's f16 and bf16 inputs to f32, and gives the type that input `index` had.
DType Widen(NodeContext& node, size_t index = 0);
Values Narrow(Builder& b, Values values, DType stored);

// The first output of an importer of the standard domain. `attributes` must hold the defaults too.
const Value* Delegate(NodeContext& node, const Importer& importer, const Values& inputs,
                      const std::map<std::string, Attribute>& attributes = {});

// These throw UserError, or fail at run time, naming `what`.
const Value* WithRank(const Value* value, int rank, std::string_view what);
const Value* WithShape(Builder& b, const Value* value, const Shape& shape, std::string_view what);
void RequireAll(Formula holds, std::string_view otherwise);
// An attribute that counts something, and is at least 1.
int64_t ReadCount(NodeContext& node, const std::string& name);
// An input or a setting that ONNX Runtime has and Sylvite does not.
void Refuse(bool is_used, std::string_view what);

// `length` entries along `axis`, from `start` on. They must be there.
const Value* Part(Builder& b, const Value* value, int axis, const Dim& start, const Dim& length);
// The i64 values 0..count-1 along `axis` of a tensor of rank `rank`.
Formula Positions(Builder& b, const Dim& count, int axis, int rank);
// The rows of a matrix at `ids`. One that is negative or past the end is a bad index.
const Value* LookUp(Builder& b, const Value* table, const Value* ids);

}  // namespace sylvite::microsoft
