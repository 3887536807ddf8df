#include "schedule/families/stencil/algorithm.h"
#include "schedule/families/taps.h"
#include "schedule/halide/repairs/repairs.h"
#include "schedule/halide/scalar.h"

namespace sylvite {
namespace {

using Halide::Expr;

class Folding {
 public:
  Folding(const Operands& operands, const Stencil& stencil)
      : operands_(operands), stencil_(stencil), sides_(stencil.sides) {
    // A tile that passes the end of a row reads padding there.
    sides_[0].pads_after |= operands.nest().extent(1).constant().value_or(1) < stencil.pixels;
  }

  Halide::RDom Taps() const {
    Halide::Region bounds;
    if (stencil_.members > 1) bounds.emplace_back(0, stencil_.members);
    for (const Side& side : stencil_.sides) bounds.emplace_back(0, operands_.ExprOf(side.taps));
    if (TakesColumns()) bounds.pop_back();
    return {bounds, "taps"};
  }

  // In a static row, Halide sees which pixels of a tile may meet padding. In any other, each needs
  // a test, unless the whole tile is known to lie inside.
  int PaddedSidesWithin() const { return operands_.nest().extent(1).constant() ? 1 : 0; }

  // Whether padding can be met along no more sides than that.
  Expr IsWithin() const {
    Expr inner = Halide::Internal::const_true();
    if (PaddedSidesWithin() == 0) {
      const Expr first = Pixel(0) / stencil_.pixels * stencil_.pixels;
      const Side& side = sides_[0];
      inner = VeilCondition(PositionOfTap(operands_, side, first, 0) >= 0 &&
                            PositionOfTap(operands_, side, first + stencil_.pixels - 1,
                                          operands_.ExprOf(side.taps) - 1) <
                                operands_.ExprOf(side.input_extent));
    }
    for (int i = 1; i < std::ssize(stencil_.sides); ++i) {
      const Side& side = stencil_.sides[i];
      inner = inner && Position(i, 0) >= 0 &&
              Position(i, operands_.ExprOf(side.taps) - 1) < operands_.ExprOf(side.input_extent);
    }
    return inner;
  }

  // `so_far` with one more tap or column, which may meet padding along the first `padded_sides`.
  Expr Fold(Expr so_far, const Halide::RDom& taps, int padded_sides) const {
    std::vector<Expr> at;
    for (int i = 0; i < taps.dimensions(); ++i) at.emplace_back(taps[i]);
    if (TakesColumns()) return AddColumn(so_far, at[0], padded_sides);
    if (stencil_.members > 1) return AddMember(so_far, at, padded_sides);
    const Tap tap = Locate(at, padded_sides);
    const DType dtype = stencil_.folded->dtype();
    if (stencil_.weights < 0) {
      const Expr element = ToStorage(operands_.Load(stencil_.input, tap.input));
      return operands_.Apply(stencil_.combine, dtype,
                             {so_far, Halide::select(tap.inside, element, Start())});
    }
    return operands_.MultiplyAdd(Element(tap), operands_.Load(stencil_.weights, tap.weight), so_far,
                                 dtype);
  }

  Expr Start() const {
    return ToStorage(ScalarExpr(Identity(stencil_.combine, stencil_.folded->dtype())));
  }

 private:
  // The distances to the nearest element and to the weight.
  struct Tap {
    Expr inside, input, weight;
  };

  bool TakesColumns() const { return stencil_.dot->terms > 1; }

  Tap Locate(const std::vector<Expr>& at, int padded_sides) const {
    std::vector<Expr> pixel;
    for (size_t i = 0; i < at.size(); ++i) pixel.push_back(Pixel(i));
    const TapPlace place = LocateTap(operands_, sides_, pixel, at, padded_sides);
    Tap tap = {place.is_inside, Distance(stencil_.input) + place.distance,
               stencil_.weights < 0 ? 0 : Distance(stencil_.weights)};
    for (size_t i = 0; i < at.size(); ++i)
      tap.weight += at[i] * operands_.DistanceOf(stencil_.sides[i].weight_stride);
    return tap;
  }

  Expr Element(const Tap& tap) const {
    return operands_.LoadOr(stencil_.input, tap.input, tap.inside, stencil_.padding);
  }

  // The first of `at` counts the channels of a group.
  Expr AddMember(const Expr& sum, const std::vector<Expr>& at, int padded_sides) const {
    const Tap tap = Locate({at.begin() + 1, at.end()}, padded_sides);
    const Expr weight = operands_.Load(
        stencil_.weights, tap.weight + at[0] * operands_.DistanceOf(stencil_.member_stride));
    return operands_.MultiplyAdd(
        PickInGroups(Element(tap), operands_.vars()[0], stencil_.members, at[0]), weight, sum);
  }

  Expr WordOf(std::vector<Expr> bytes) const {
    bytes.resize(stencil_.dot->terms, 0);
    Expr word = Halide::cast<uint32_t>(0);
    for (int i = 0; i < std::ssize(bytes); ++i) {
      bytes[i] = Halide::cast<uint8_t>(bytes[i]);
      word = word | Halide::cast<uint32_t>(bytes[i]) << 8 * i;
    }
    return stencil_.zips ? JoinBytes(bytes) : Halide::reinterpret<int32_t>(word);
  }

  // Up to four rows make a word for each channel, which neighbouring pixels then share.
  Expr AddColumn(Expr sum, const Expr& across, int padded_sides) const {
    const int height = static_cast<int>(stencil_.sides[1].taps.offset()),
              terms = stencil_.dot->terms;
    for (int first = 0; first < height; first += terms) {
      std::vector<Expr> elements, weights;
      for (int down = first; down < std::min(first + terms, height); ++down) {
        const Tap tap = Locate({across, down}, padded_sides);
        elements.push_back(Element(tap));
        weights.push_back(operands_.Load(stencil_.weights, tap.weight));
      }
      sum = AddFourProducts(sum, WordOf(elements), WordOf(weights));
    }
    return sum;
  }

  Expr Distance(int access) const {
    return operands_.Distance(access, operands_.nest().axes, operands_.coordinates());
  }

  Expr Pixel(size_t side) const { return operands_.vars()[side + 1]; }

  Expr Position(int i, const Expr& tap) const {
    return PositionOfTap(operands_, stencil_.sides[i], Pixel(i), tap);
  }

  const Operands& operands_;
  const Stencil& stencil_;
  std::vector<Side> sides_;
};

}  // namespace

StencilAlgorithm DefineStencil(const Operands& operands, const Stencil& stencil) {
  const Folding window(operands, stencil);
  const std::vector<Halide::Var>& vars = operands.vars();
  StencilAlgorithm a = {.folded = Halide::Func("folded"), .taps = {window.Taps()}};
  // A tile may pass the last pixel of a row, and an addend has nothing there.
  const Nest& nest = operands.nest();
  const Node* addition = stencil.weights >= 0 ? nest.AdditionTo(stencil.folded) : nullptr;
  if (addition != nullptr && nest.axes[1].strides[nest.loads.at(addition->inputs[1])] != 0)
    addition = nullptr;
  a.folded(vars) = addition != nullptr ? operands.Compute(addition->output(), {{stencil.folded, 0}})
                                       : window.Start();
  if (stencil.split_borders) {
    a.taps.push_back(window.Taps());
    a.taps[0].where(window.IsWithin());
    a.taps[1].where(!window.IsWithin());
    a.folded(vars) = window.Fold(a.folded(vars), a.taps[0], window.PaddedSidesWithin());
  }
  a.folded(vars) =
      window.Fold(a.folded(vars), a.taps.back(), static_cast<int>(stencil.sides.size()));
  a.result = operands.Result({{addition != nullptr ? addition->output() : stencil.folded,
                               FromStorage(a.folded(vars), stencil.folded->dtype())}});
  return a;
}

}  // namespace sylvite
