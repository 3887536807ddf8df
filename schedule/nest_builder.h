#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/dot.h"
#include "ir/strided.h"
#include "schedule/nest.h"

namespace sylvite {

// Starts a kernel's nest, with one axis for each of the result's and an access for all that is read
// element by element. A family then adds the accesses of its leader, and arranges the axes.
class NestBuilder {
 public:
  // `region` is a Kernel's, and must outlive the nest.
  NestBuilder(const Region& region, std::span<const Dot> dots);

  // The first node that is more than elementwise work or a gather, or null.
  const Node* Leader() const;
  // In elements, outermost first, of a value that is a view of memory.
  std::vector<Dim> StridesOf(const Value* value) const { return views_.at(value).strided.strides; }
  // Adds an access to such a value. The strides are along the last axes, outermost first.
  int AddAccess(const Value* value, const std::vector<Dim>& strides);

  Axis UnitAxis() const { return {1, std::vector<Dim>(nest.accesses.size(), 0)}; }
  Axis TakeAxis(size_t index);
  // Makes the groups of a Conv's output channels an axis, along which its input moves by `stride`.
  void SplitOffGroups(int64_t groups, int input, const Dim& stride);
  // Drops the axes of extent 1 and merges neighbours, but leaves at least one. The order of the
  // elements stays.
  std::vector<Axis> Coalesced(std::span<const Axis> axes) const;

  Nest nest;
  std::span<const Dot> dots;  // The target's, of which a product may name one.

 private:
  struct View {
    const Value* base;
    Strided strided;
  };

  void FindViews(const Region& region);
  Strided FindStore(const Value* result);
  void Collect(const Value* value);
  int AddAccess(const Value* base, DType dtype, const Strided& strided);
  void AddLoads();

  std::unordered_map<const Value*, View> views_;
  std::unordered_set<const Value*> seen_;
  Values leaves_;
};

// Whether stepping `outer` carries on where `inner` ends, for every access but `except`.
bool Continues(const Axis& inner, const Axis& outer, int except = -1);

}  // namespace sylvite
