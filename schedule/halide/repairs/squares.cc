#include "schedule/halide/repairs/repairs.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;

constexpr const char* kProduct = "sylvite_product_in_square";
constexpr int kSums = 4, kTerms = 8;

// The terms of that many of the four sums, as u8.
Expr TermsOf(const Expr& factors, int sums) {
  return hl::Reinterpret::make(Halide::UInt(8, sums * kTerms),
                               hl::Shuffle::make_slice(factors, 0, 1, sums * kTerms));
}

class Speller : public hl::IRMutator {
  using IRMutator::visit;

  Expr visit(const hl::VectorReduce* op) override {
    const auto* product = op->value.as<hl::Call>();
    if (product == nullptr || product->name != kProduct) return IRMutator::visit(op);
    Ensure(op->type.lanes() == kSums && product->type.lanes() == kSums * kTerms,
           "a square is not one vector");
    const Expr rows =
        hl::Shuffle::make_concat({TermsOf(product->args[0], 1), TermsOf(product->args[1], 1)});
    const Expr stand_in = Halide::widening_mul(rows, TermsOf(product->args[2], 2));
    return hl::VectorReduce::make(op->op, hl::Cast::make(op->type.with_lanes(2 * kTerms), stand_in),
                                  kSums);
  }
};

}  // namespace

Expr ProductInSquare(const Expr& upper, const Expr& lower, const Expr& right, const Expr& down) {
  using Halide::cast;
  return hl::Call::make(Halide::Int(32), kProduct,
                        {cast<int8_t>(upper), cast<int8_t>(lower), cast<int8_t>(right), down},
                        hl::Call::PureExtern);
}

hl::Stmt SpellSquares(const hl::Stmt& body) { return Speller().mutate(body); }

}  // namespace sylvite
