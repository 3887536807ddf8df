#pragma once

// Edits a region where it stands, for changes to its parameters that a Rewrite cannot make.

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "ir/graph.h"

namespace sylvite {

// Adds nodes, one after another, at some place in a region.
class Cursor {
 public:
  static Cursor AtStart(Region& region, std::string origin) {
    return {region, 0, std::move(origin)};
  }
  static Cursor Before(Region& region, const Node* node);
  static Cursor After(Region& region, const Node* node);

  Node& Add(Op op, Values inputs);
  const Value* AddDim(const Dim& dim);
  // Makes `value`, with all its uses, the part of `buffer` that is filled.
  void AddView(const Value* buffer, std::unique_ptr<Value> value);

 private:
  Cursor(Region& region, ptrdiff_t position, std::string origin)
      : region_(region), position_(position), origin_(std::move(origin)) {}

  Region& region_;
  ptrdiff_t position_;
  std::string origin_;
};

// The view of a buffer's start that has this shape.
Slice FilledPart(const Shape& shape);

// Puts a value with this extent on `axis` in the place of `value`, and gives the old one.
std::unique_ptr<Value> ReplaceByBuffer(std::unique_ptr<Value>& value, int64_t axis,
                                       const Dim& extent);

}  // namespace sylvite
