#include "schedule/families/patches/algorithm.h"

#include <functional>
#include <string>
#include <vector>

#include "schedule/families/taps.h"
#include "schedule/halide/repairs/repairs.h"
#include "targets/llvm/kernel_bitcode.h"

namespace sylvite {
namespace {

using Halide::cast;
using Halide::Expr;
using Halide::Func;
using Line = std::vector<Expr>;

Expr CallOf(std::string_view name, const Line& operands) {
  using Halide::Internal::Call;
  return Call::make(Halide::Int(32), std::string(name), operands, Call::PureExtern);
}

// Halide makes this one load, if the bytes lie side by side.
Expr WordOf(const std::function<Expr(int)>& byte) {
  Line bytes;
  for (int i = 0; i < 4; ++i) bytes.push_back(cast<int8_t>(byte(i)));
  return cast<uint32_t>(Halide::concat_bits(bytes));
}

// Bytes 0 and 2, and bytes 1 and 3.
Line HalvesOf(const Expr& word) {
  const auto even = [](const Expr& bits) {
    return CallOf(kEvenBytes, {Halide::reinterpret<int32_t>(bits)});
  };
  return {even(word), even(word >> 8 | word << 24)};
}

class Definer {
 public:
  Definer(const Operands& operands, const Patches& family)
      : operands_(operands),
        family_(family),
        nest_(operands.nest()),
        column_(operands.vars()[0]),
        row_(operands.vars()[1]) {}

  PatchesAlgorithm Define() {
    DefineCopy();
    const Node* addition = nest_.AdditionTo(family_.result);
    const bool starts_from_addend = addition != nullptr &&
                                    family_.form() != ScalarSum::kTwoColumns &&
                                    nest_.axes[1].strides[nest_.loads.at(addition->inputs[1])] == 0;
    DefineSum(starts_from_addend ? StartFor(*addition) : 0);
    const int width = family_.tile.columns.width();
    a_.result = operands_.Result({{starts_from_addend ? addition->output() : family_.result,
                                   a_.sums(At({column_ % width, row_, column_ / width}))}});
    return a_;
  }

 private:
  Line At(Line first) const {
    first.insert(first.end(), operands_.vars().begin() + 2, operands_.vars().end());
    return first;
  }

  Expr Distance(int access, const Expr& column, const Expr& row) const {
    return operands_.Distance(access, nest_.axes, At({column, row}));
  }

  // The last panel may pass the last column.
  Expr StartFor(const Node& addition) const {
    const Dim& columns = nest_.extent(0);
    const int width = family_.tile.columns.width();
    Expr column = a_.panel * width + column_;
    if (columns != RoundUp(columns, width))
      column = Halide::min(column, operands_.ExprOf(columns) - 1);
    return operands_.StartFor(addition, Distance(nest_.loads.at(addition.inputs[1]), column, 0));
  }

  // The terms that fill the last instruction stay undefined, and meet weights of zero.
  void DefineCopy() {
    const Halide::Var term("term");
    if (family_.copies_words()) {
      (a_.words = Func("words"))(At({half_, row_, term})) = Halide::undef<int32_t>();
    } else {
      (a_.bytes = Func("bytes"))(At({term, row_})) = Halide::undef<int8_t>();
    }
    if (family_.split_borders) CopyWindow(/*meets_padding=*/false);
    CopyWindow(/*meets_padding=*/true);
    if (family_.copies_words() || family_.form() != ScalarSum::kHalvesOfWords) return;
    const Expr word = WordOf([&](int i) -> Expr { return a_.bytes(At({4 * term + i, row_})); });
    (a_.words = Func("words"))(At({half_, row_, term})) = Halide::mux(half_, HalvesOf(word));
  }

  void CopyWindow(bool meets_padding) {
    const std::vector<Side>& sides = family_.sides;
    const int unit = family_.copies_words() ? 4 : 1, per_tap = family_.channels / unit;
    Halide::Region bounds = {{0, per_tap}};
    for (const Side& side : sides) bounds.emplace_back(0, operands_.ExprOf(side.taps));
    // The taps of a row that lie end to end are then one long run of channels.
    if (!meets_padding &&
        sides[0].input_stride * sides[0].dilation == family_.channel_stride * family_.channels) {
      bounds[0].extent = per_tap * static_cast<int>(sides[0].taps.offset());
      bounds[1].extent = 1;
    }
    Halide::RDom& copied = a_.copied.emplace_back(bounds, "copied");

    // A tile may pass the last row.
    const Dim& rows = nest_.extent(1);
    const Expr row = rows.constant().value_or(0) >= family_.tile.rows
                         ? Expr(row_)
                         : Halide::min(row_, operands_.ExprOf(rows) - 1);
    const Line pixel = At({row});
    Line taps, first, last;
    Expr tap = 0, taps_inside = 1;
    for (int i = 0; i < std::ssize(sides); ++i) {
      taps.emplace_back(copied[i + 1]);
      first.emplace_back(0);
      last.push_back(operands_.ExprOf(sides[i].taps - 1));
      tap += taps.back() * taps_inside;
      taps_inside *= last.back() + 1;
    }
    const auto locate = [&](const Line& at, bool clamps) {
      return LocateTap(operands_, sides, pixel, at, clamps ? sides.size() : 0);
    };
    if (family_.split_borders) {
      const Expr is_inner =
          VeilCondition(locate(first, true).is_inside && locate(last, true).is_inside);
      copied.where(meets_padding ? !is_inner : is_inner);
    }
    const TapPlace place = locate(taps, meets_padding);
    const auto byte = [&](int i) {
      return operands_.Load(
          family_.lhs, Distance(family_.lhs, 0, row) + place.distance +
                           (copied.x * unit + i) * operands_.DistanceOf(family_.channel_stride));
    };
    const Expr index = tap * per_tap + copied.x, padding(static_cast<int8_t>(family_.padding));
    if (family_.copies_words()) {
      const Expr word =
          Halide::select(place.is_inside, WordOf(byte), WordOf([&](int) { return padding; }));
      a_.words(At({half_, row_, index})) = Halide::mux(half_, HalvesOf(word));
    } else {
      a_.bytes(At({index, row_})) = Halide::select(place.is_inside, cast<int8_t>(byte(0)), padding);
    }
  }

  Expr Weight(const Expr& column, const Line& term) const {
    const Expr row =
        Distance(family_.rhs, 0, 0) + operands_.Distance(family_.rhs, family_.sums, term);
    return family_.panel.Load(operands_, family_, row, column, a_.panel);
  }

  void DefineSum(const Expr& start) {
    const int terms = family_.dot->terms;
    const Expr trips = operands_.ExprOf(family_.sums.back().extent);
    const Line here = At({column_, row_, a_.panel});
    Func& sum = a_.sum = Func("sum");
    a_.sums = Func("sums");
    const Halide::RDom& r = a_.terms = family_.form() == ScalarSum::kAcrossLanes
                                           ? Halide::RDom(0, terms, 0, trips, "terms")
                                           : Halide::RDom(0, trips, "terms");
    if (family_.form() == ScalarSum::kTwoColumns) {
      const auto weight = [&](int i) { return cast<int64_t>(Weight(2 * column_ + i, {r.x})); };
      sum(here) = cast<int64_t>(0);
      sum(here) += cast<int64_t>(a_.bytes(At({r.x, row_}))) * (weight(0) + (weight(1) << 32));
      // The lower sum borrows from the upper one if it is negative.
      const Expr both = sum(At({column_ / 2, row_, a_.panel}));
      const Expr own =
          Halide::select(column_ % 2 == 0, both, (both + Expr(int64_t{1} << 31)) >> 32);
      a_.sums(here) = Halide::reinterpret<int32_t>(cast<uint32_t>(own));
      return;
    }
    sum(here) = start;
    if (family_.form() == ScalarSum::kHalvesOfWords) {
      const Line weights = HalvesOf(WordOf([&](int i) { return Weight(column_, {i, r.x}); }));
      Expr total = sum(here);
      for (const int half : {0, 1})
        total = CallOf(kAddTwoProducts, {a_.words(At({half, row_, r.x})), weights[half], total});
      sum(here) = total;
    } else if (family_.form() == ScalarSum::kAcrossLanes) {
      sum(here) +=
          cast<int32_t>(a_.bytes(At({r.y * terms + r.x, row_}))) * Weight(column_, {r.x, r.y});
    } else {
      sum(here) = operands_.MultiplyAdd(cast<int32_t>(a_.bytes(At({r.x, row_}))),
                                        Weight(column_, {r.x}), sum(here));
    }
    a_.sums(here) = sum(here);
  }

  const Operands& operands_;
  const Patches& family_;
  const Nest& nest_;
  const Halide::Var &column_, &row_;
  const Halide::Var half_{"half"};
  PatchesAlgorithm a_;
};

}  // namespace

PatchesAlgorithm DefinePatches(const Operands& operands, const Patches& family) {
  return Definer(operands, family).Define();
}

}  // namespace sylvite
