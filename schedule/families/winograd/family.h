#pragma once

#include "schedule/families/product.h"
#include "schedule/families/sides.h"

namespace sylvite {

// A Winograd, which is one matrix product for each position in a tile of the image. The nest's axes
// are the channels, x, y and the batch. The `sums` are the input channels, any stretches of them,
// and those positions. The rows of the register tile are tiles of the image. Its weights are always
// packed, and the taps of floats after them.
struct WinogradTiles : TiledProduct {
  static std::optional<WinogradTiles> Arrange(const Node* leader, NestBuilder& builder);
  Settings Fields() { return {"winograd", TileFields({{"rows_per_block", &rows_per_block}})}; }
  void Default(const Sizing& sizing);
  void Check(const Limits& limits) const;
  Footprint Measure(const Nest& nest) const;
  Pipelines Lower(const Operands& operands) const;

  // Only tiles of f32 are tested, and may be summed directly. Integers are exact.
  bool is_tested() const { return result->dtype() == DType::kF32; }
  bool is_exact() const { return result->dtype() == DType::kI32; }
  int InputBytes() const { return is_tested() ? 4 : 2; }               // Of a transformed input.
  Dim Channels() const { return FloorDiv(SumLength(), side * side); }  // Of the input.
  // How many results a tile of the image has along each axis.
  int step() const { return side - window() + 1; }
  int window() const { return static_cast<int>(sides[0].taps.offset()); }

  // The extents that the transformed inputs and the sums are stored with. They are padded, so that
  // the positions of a tile do not all fall into one set of the cache.
  struct Storage {
    int64_t channels;
    Dim tiles;
    // The pixels that a block's tiles read.
    Dim padded_width;
    int padded_rows;
  };
  Storage StorageFor(const Nest& nest) const;

  std::vector<Side> sides;
  int side;

  // Its schedule, beside the register tile: so many rows of the image's tiles are transformed, and
  // then meet each panel in turn.
  int rows_per_block = 1;
};

}  // namespace sylvite
