#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/type.h"

namespace sylvite {

// Where a multiply-add takes a factor from that is the same for all its lanes.
enum class SharedFactor : uint8_t {
  kBroadcast,  // A vector that a load has filled with it.
  kLane,       // One lane of a vector, so that one load serves several terms.
  kScalar,     // A scalar register.
};

// How a small core multiplies bytes into sums that are scalars. The pixels of a few windows are
// first copied side by side, with their padding, so such a product reads its operand however that
// lies.
enum class ScalarSum : uint8_t {
  kNone,
  kPlain,
  kTwoColumns,     // A 64-bit register holds the sums of two columns.
  kHalvesOfWords,  // The bytes of a word are widened to two pairs of i16.
  kAcrossLanes,    // The products of two vectors are added up.
};

// An instruction that adds `terms` products to each lane of a sum. Those for integers are exact, so
// the choice among them changes no result. targets/target.cc lists each instruction set's.
struct Dot {
  std::string_view name;
  DType left, right, sum;  // The right operand, the weights, may also be stored in a narrower type.
  int terms;
  SharedFactor shared;
  int temporaries;        // The registers that it needs beside the sums and the right operand.
  int sum_registers = 1;  // How many registers of sums one register of the right operand fills.
  bool fused = true;      // If not, a float's product is rounded before it is added.
  // Set if it first adds neighbouring products in 16 bits, with saturation. It is then exact only
  // if no weight's magnitude exceeds this.
  std::optional<int> weight_limit;
  // Above 1, it is a sequence that first adds the products of so many trips in 16 bits. It is then
  // exact only if the magnitudes of their weights add up to less than 256.
  int chain = 1;
  // If 2, it multiplies two rows by two columns, and a register holds those four sums.
  int rows = 1;
  // Halide does not know some instructions. Another then stands in, and a repair replaces that.
  bool has_stand_in = false;
  ScalarSum scalar_sum = ScalarSum::kNone;
  int most_sums = 32;  // The vectors of sums that are worth holding at once.

  // Whether a product must name it, and have its bytes in the form that it takes.
  bool is_named() const { return depth() > 1 || scalar_sum != ScalarSum::kNone; }
  // The terms that it takes together.
  int depth() const { return terms * chain; }
};

}  // namespace sylvite
