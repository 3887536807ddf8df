#include "schedule/families/blockwise/algorithm.h"

#include <cstdint>
#include <numeric>
#include <vector>

#include "schedule/halide/repairs/repairs.h"

namespace sylvite {
namespace {

using Halide::cast;
using Halide::Expr;
using Halide::Var;
using enum BlockMatMul::Operand;

// Sixteen products of a byte and 4 bits fit each 16-bit half of a lane.
constexpr int64_t kTermsInPairs = 32;

class Definer {
 public:
  Definer(const Operands& operands, const Blockwise& family, const Blockwise::Tile& tile)
      : operands_(operands),
        family_(family),
        op_(family.op),
        tile_(tile),
        column_(operands.vars()[0]),
        words_per_block_(static_cast<int>(op_.block / op_.terms_per_word())),
        // An instruction for two signed operands takes 8-bit codes less 128.
        flips_(family.takes_words() && op_.bits == 8 && family.dot->left == DType::kI8) {}

  BlockwiseAlgorithm Define() {
    DefineWeights();
    made_.total(At({})) = 0.0F;
    family_.is_exact() ? AddExactBlocks() : AddTerms();
    const int width = tile_.columns.width();
    std::vector<Expr> where = At({});
    where[0] = column_ % width;
    where[2] = column_ / width;
    made_.result = operands_.Result({{family_.result, made_.total(where)}});
    return made_;
  }

 private:
  // The arguments of a sum: the column, the row, `middle`, the step of columns and the batches.
  std::vector<Expr> At(std::vector<Expr> middle) const {
    std::vector<Expr> arguments = operands_.coordinates();
    middle.emplace_back(made_.position);
    arguments.insert(arguments.begin() + 2, middle.begin(), middle.end());
    return arguments;
  }

  Expr OfMatrix(BlockMatMul::Operand index, const Expr& row) const {
    const auto& [access, strides] = family_.parts[index];
    // Counting in vectors shows Halide that each lies within one panel.
    const auto [lanes, count] = tile_.columns;
    const Expr vector = made_.position * count + column_ / lanes;
    const int per_panel = static_cast<int>(BlockMatMul::kPanel) / lanes;
    const auto panels = static_cast<int>(CeilDiv(op_.columns, BlockMatMul::kPanel).offset());
    Expr panel = vector / per_panel;
    if (RoundUp(op_.columns, lanes * count).offset() > panels * BlockMatMul::kPanel)
      panel = Halide::min(panel, panels - 1);
    return operands_.Load(
        access,
        panel * operands_.DistanceOf(strides[0]) + row * operands_.DistanceOf(strides[1]) +
            (vector % per_panel * lanes + column_ % lanes) * operands_.DistanceOf(strides[2]));
  }

  Expr OfLeft(BlockMatMul::Operand index, const Expr& along_sum) const {
    const auto& [access, strides] = family_.parts[index];
    const Nest& nest = operands_.nest();
    std::vector<Expr> coordinates = operands_.coordinates();
    if (tile_.rows > 1 && nest.extent(1).constant().value_or(0) < tile_.rows)
      coordinates[1] = Halide::min(coordinates[1], operands_.ExprOf(nest.extent(1)) - 1);
    return operands_.Load(access, operands_.Distance(access, nest.axes, coordinates) +
                                      along_sum * operands_.DistanceOf(strides[0]));
  }

  void DefineWeights() {
    const Var word("word"), block("block");
    const Expr step = made_.within_word;
    const Expr packed = OfMatrix(kWords, block * words_per_block_ + word);
    const auto bits = static_cast<int>(op_.bits);
    const uint32_t mask = (1U << bits) - 1;
    Expr weight;
    if (family_.takes_words()) {
      weight = (packed >> cast<uint32_t>(step * bits)) & Expr(mask * 0x01010101U);
      if (flips_) weight = weight ^ Expr(0x80808080U);
    } else {
      const Expr shift = cast<uint32_t>(step % 4 * 8 + step / 4 * bits);
      weight = cast<float>(Halide::reinterpret<int32_t>((packed >> shift) & Expr(mask)));
    }
    if (!family_.is_exact())
      weight = (weight - cast<float>(OfMatrix(kZeros, block))) * OfMatrix(kScales, block);
    made_.weights(column_, made_.within_word, word, block, made_.position) = weight;
  }

  // Adds one multiplication to `sum`.
  Expr Step(const Expr& sum, const Expr& step, const Expr& word, const Expr& block) const {
    const Expr weight = made_.weights(column_, step, word, block, made_.position);
    const Expr left =
        OfLeft(kLeft, (block * words_per_block_ + word) * family_.StepsPerWord() + step);
    if (!family_.takes_words()) return operands_.MultiplyAdd(cast<float>(left), weight, sum);
    return (family_.dot->weight_limit ? AddPairsOfProducts : AddFourProducts)(sum, weight, left);
  }

  void AddTerms() {
    const Halide::RDom& terms = made_.terms =
        Halide::RDom(0, family_.StepsPerWord(), 0, words_per_block_, 0,
                     static_cast<int>(family_.blocks), "terms");
    made_.total(At({})) = Step(made_.total(At({})), terms.x, terms.y, terms.z);
  }

  void AddExactBlocks() {
    const bool in_pairs = family_.takes_words() && family_.dot->weight_limit;
    const int words = in_pairs
                          ? std::gcd<int>(words_per_block_, kTermsInPairs / op_.terms_per_word())
                          : words_per_block_;
    made_.runs = words_per_block_ / words;
    const auto without_codes = [&](const Expr& block) {
      const Expr zero = cast<int32_t>(OfMatrix(kZeros, block)) - (flips_ ? 128 : 0);
      return -zero * OfLeft(kLeftSums, block);
    };
    const Var run("run"), block("block");
    const std::vector<Expr> here = At({run, block});
    const Expr start = in_pairs ? 0 : without_codes(block);
    made_.run(here) = family_.takes_words() ? start : cast<float>(start);
    const Halide::RDom& steps = made_.run_terms =
        Halide::RDom(0, family_.StepsPerWord(), 0, words, "steps");
    made_.run(here) = Step(made_.run(here), steps.x, run * words + steps.y, block);

    const Halide::RDom& terms = made_.terms =
        Halide::RDom(0, static_cast<int>(family_.blocks), "terms");
    Expr sum = in_pairs ? without_codes(terms) : made_.run(At({0, terms}));
    for (int i = 0; in_pairs && i < made_.runs; ++i) sum += JoinPairs(made_.run(At({i, terms})));
    made_.total(At({})) = operands_.MultiplyAdd(
        cast<float>(sum), OfLeft(kLeftScales, terms) * OfMatrix(kScales, terms),
        made_.total(At({})));
  }

  const Operands& operands_;
  const Blockwise& family_;
  const BlockMatMul& op_;
  const Blockwise::Tile& tile_;
  const Var& column_;
  int words_per_block_;
  bool flips_;
  BlockwiseAlgorithm made_ = {.weights = Halide::Func("weights"),
                              .total = Halide::Func("total"),
                              .run = Halide::Func("run"),
                              .within_word = Var("within_word"),
                              .position = Var("position")};
};

}  // namespace

BlockwiseAlgorithm DefineBlockwise(const Operands& operands, const Blockwise& family,
                                   const Blockwise::Tile& tile) {
  return Definer(operands, family, tile).Define();
}

}  // namespace sylvite
