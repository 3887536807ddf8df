#pragma once

// What If and Loop share: values that leave a region, and meet others.

#include <cstdint>
#include <string>

#include "frontend/onnx_value.h"
#include "ir/builder.h"

namespace sylvite {

// A moment in the import. A region that is built after it can pass on only what was in scope then.
class Moment {
 public:
  explicit Moment(Builder& b);
  // Whether all the symbols of `dim` were made before.
  bool Knows(const Dim& dim) const;

 private:
  int64_t first_later_;
};

// A new symbol for an extent that lies in `range`.
Dim FreshExtent(Builder& b, Interval range);
const Value* Zeros(Builder& b, const Type& type);
bool IsKnownTrue(const Value* condition);

OnnxValue AsOptional(Builder& b, OnnxValue value);
// An optional that is known to be empty has no rank of its own: this gives it that of `other`, if
// it has another. Says whether it did.
bool AdoptRank(Builder& b, OnnxValue& value, const OnnxValue& other);
// Throws UserError unless the two have one kind and one element type.
void RequireOneType(const OnnxValue& a, const OnnxValue& b, const std::string& what);
bool HaveOneRank(const OnnxValue& a, const OnnxValue& b);
// Whether the two can meet only as a late tensor. Throws Unsupported if they are optionals, which
// have no such form.
bool NeedLateRank(const OnnxValue& a, const OnnxValue& b, const std::string& what);

}  // namespace sylvite
