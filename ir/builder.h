#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// Appends nodes to a region. It simplifies, folds and shares them as it goes, so a method may
// return an existing value, or one from another op than it was asked for.
class Builder {
 public:
  // `outer` builds the enclosing region, if there is one.
  explicit Builder(Region& region, Builder* outer = nullptr);

  // The origin of the nodes that follow.
  void set_origin(std::string origin) { origin_ = std::move(origin); }

  // Any op with one result and no region. The operands must fit it exactly.
  const Value* Emit(Op op, Values inputs);
  // Any op. One that has a region, or a result that is written in place, is not shared.
  Values EmitAll(Op op, Values inputs, std::vector<Region> regions = {});

  const Value* Literal(Tensor value);
  const Value* Scalar(DType dtype, double value);
  const Value* IntScalar(DType dtype, int64_t value);
  // An i64 tensor: a vector, or a scalar.
  const Value* DimVector(const std::vector<Dim>& elements);
  const Value* DimScalar(const Dim& element);

  // The methods below take what a model may say. What is provably wrong throws UserError, and
  // what cannot be proved either way is checked at run time.

  // `message` says what is wrong if the relation does not hold.
  void RequireEqual(const Dim& a, const Dim& b, const std::string& message);
  void RequireAtMost(const Dim& a, const Dim& b, const std::string& message);

  // The shape that NumPy's rules give, for any number of operands.
  Shape BroadcastShapes(const std::vector<Shape>& shapes);
  // `shape` must be a result of BroadcastShapes with the value's among the operands.
  const Value* BroadcastTo(const Value* value, const Shape& shape);
  // Broadcasts the operands against each other first.
  const Value* Apply(Fn fn, const Values& operands);
  // Requires the value to have `shape`, and gives it with its type spelt that way.
  const Value* Conform(const Value* value, const Shape& shape, const std::string& message);

  // The elements of an integer tensor of static shape. Those known only at run time become new
  // symbols, and are first clamped to -2^31..2^31, which is beyond any extent.
  std::vector<Dim> ReadDims(const Value* value);
  // A symbol whose name nothing else in the graph has.
  Dim FreshSymbol(Interval range);
  // A symbol that takes the value of `dim` at run time. Checks must have shown that to be in
  // `range`.
  Dim AsSymbol(const Dim& dim, Interval range);

 private:
  using DimSet = std::set<Dim, DimOrder>;

  const Node* FindEqual(size_t hash, const Op& op, const Values& inputs) const;
  Dim BroadcastDims(const Dim& a, const Dim& b, const std::string& message);

  Region& region_;
  Builder* outer_;
  std::string origin_;
  std::unordered_multimap<size_t, const Node*> shared_;
  // For each extent, those already checked to broadcast to it.
  std::map<Dim, DimSet, DimOrder> stretches_to_;
  std::unordered_map<const Value*, std::vector<Dim>> read_dims_;
  int fresh_symbols_ = 0;
};

}  // namespace sylvite
