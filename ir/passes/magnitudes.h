#pragma once

// Bounds on what is computed from bytes and constants, channel by channel.

#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// A number for each position on a value's last axis, or one for them all.
struct PerChannel {
  // Nothing is known unless the value is a constant that varies along that axis alone.
  static std::optional<PerChannel> Of(const Value* value);

  double operator[](size_t channel) const { return values[values.size() == 1 ? 0 : channel]; }
  PerChannel With(const PerChannel& other, double (*combine)(double, double)) const;
  PerChannel operator+(const PerChannel& other) const;
  PerChannel operator*(const PerChannel& other) const;
  PerChannel Abs() const;
  // Whether each is a number below the limit.
  bool AreBelow(double limit) const;

  std::vector<double> values;
};

class Magnitudes {
 public:
  // No element's magnitude exceeds this by more than rounding can add. It is not finite where
  // nothing is known, or where an element may be NaN.
  PerChannel Of(const Value* value);

 private:
  PerChannel Find(const Value* value);
  PerChannel OfProduct(const Node& node);

  std::unordered_map<const Value*, PerChannel> known_;
};

}  // namespace sylvite
