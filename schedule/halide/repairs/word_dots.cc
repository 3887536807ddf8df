#include <vector>

#include "schedule/halide/repairs/repairs.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;
using Halide::Int;

constexpr const char* kFour = "sylvite_add_four_products";
constexpr const char* kPairs = "sylvite_add_pairs_of_products";
constexpr const char* kWord = "sylvite_join_bytes";
constexpr const char* kJoin = "sylvite_join_pairs";

Expr CallOf(const char* name, const std::vector<Expr>& operands) {
  return hl::Call::make(Int(32), name, operands, hl::Call::PureExtern);
}

// Pairs of bytes and then pairs of those, which is how a CPU does it.
Expr Interleave(const std::vector<Expr>& bytes) {
  const Halide::Type pairs = Halide::UInt(16, bytes[0].type().lanes());
  const auto pair = [&](int first) {
    return hl::Reinterpret::make(pairs,
                                 hl::Shuffle::make_interleave({bytes[first], bytes[first + 1]}));
  };
  return hl::Shuffle::make_interleave({pair(0), pair(2)});
}

class Speller : public hl::IRMutator {
 public:
  explicit Speller(bool are_signed) : are_signed_(are_signed) {}

 private:
  using IRMutator::visit;

  Expr visit(const hl::Call* op) override {
    if (op->name == kWord) {
      std::vector<Expr> bytes;
      for (const Expr& byte : op->args) bytes.push_back(mutate(byte));
      return hl::Reinterpret::make(op->type, Interleave(bytes));
    }
    if (op->name != kFour && op->name != kPairs && op->name != kJoin) return IRMutator::visit(op);
    const int lanes = op->type.lanes();
    const auto operand = [&](int index, Halide::Type part) {
      return hl::Reinterpret::make(part.with_lanes(lanes * 32 / part.bits()),
                                   mutate(op->args[index]));
    };
    const auto add_up = [&](const Expr& parts) {
      const Expr wide = hl::Cast::make(Int(32, parts.type().lanes()), parts);
      return hl::VectorReduce::make(hl::VectorReduce::Add, wide, lanes);
    };
    if (op->name == kJoin) return add_up(operand(0, Int(16)));
    const Expr products = Halide::widening_mul(operand(1, are_signed_ ? Int(8) : Halide::UInt(8)),
                                               operand(2, Int(8)));
    if (op->name == kFour) return mutate(op->args[0]) + add_up(products);
    const Expr pairs = hl::VectorReduce::make(hl::VectorReduce::SaturatingAdd, products, 2 * lanes);
    return hl::Reinterpret::make(op->type, operand(0, Int(16)) + pairs);
  }

  bool are_signed_;
};

}  // namespace

Expr AddFourProducts(const Expr& sum, const Expr& word, const Expr& signed_word) {
  return CallOf(kFour, {sum, word, signed_word});
}

Expr AddPairsOfProducts(const Expr& pairs, const Expr& word, const Expr& signed_word) {
  return CallOf(kPairs, {pairs, word, signed_word});
}

Expr JoinBytes(const std::vector<Expr>& bytes) { return CallOf(kWord, bytes); }

Expr JoinPairs(const Expr& pairs) { return CallOf(kJoin, {pairs}); }

hl::Stmt SpellWordDots(const hl::Stmt& body, bool are_signed) {
  return Speller(are_signed).mutate(body);
}

}  // namespace sylvite
