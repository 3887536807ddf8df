#pragma once

#include <cstdint>
#include <string>

#include "ir/tensor.h"
#include "schedule/nest.h"

namespace Halide {  // NOLINT(readability-identifier-naming)
struct Expr;
}

namespace sylvite {

class Operands;
struct TiledProduct;

// How a product's right operand lies in memory. Constant weights are packed when compiling, as
// [batches..., panels, sums..., width], and columns beyond the last are zeros. For an instruction
// of several terms, those of each column lie side by side. Any other operand is read where it is.
struct Panel {
  // Whether the product reads `weights` in a way that is known when compiling, and no element
  // twice.
  static bool CanPack(const Nest& nest, const TiledProduct& product, const Tensor& weights);
  // Equal for products that read the same weights in the same order, and so could share one copy.
  static std::string Identity(const Nest& nest, const TiledProduct& product, const Tensor& weights);

  // Gives the packed weights, and changes the nest and the product to read them.
  Tensor Pack(Nest& nest, TiledProduct& product, const Tensor& weights) const;
  // The element for one `column` of the register tile at `position` along the columns. `row` is the
  // distance that the terms and the batches make.
  Halide::Expr Load(const Operands& operands, const TiledProduct& product, const Halide::Expr& row,
                    const Halide::Expr& column, const Halide::Expr& position) const;

  bool is_packed = false;
  // Once it is packed: the columns of each panel, and how many panels there are. The width is that
  // of the register tile, unless kernels with different tiles share the weights.
  int width = 0;
  int64_t count = 0;
};

}  // namespace sylvite
