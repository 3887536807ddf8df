#include "frontend/ops/heads.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/heads.h"
#include "frontend/ops/microsoft/importers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/shapes.h"
#include "support/error.h"

namespace sylvite::microsoft {

Values ImportRotaryEmbedding(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  node.Ignore("is_packed_batching");  // It only lets a sequence be longer than the caches.
  Refuse(node.Get<float>("scale") != 1, "a scale other than 1");
  const Value* x = node.input(0);
  const Dim width = 2 * WithRank(node.input(2), 2, "cos_cache")->shape()[1];
  const bool has_count = node.Flag("num_heads");
  const bool is_partial = node.Flag("rotary_embedding_dim");
  const bool is_split = x->rank() == 4;
  if (!is_split) {
    WithRank(x, 3, "the input");
    if (is_partial && !has_count) throw UserError("rotary_embedding_dim needs num_heads");
    const Dim heads = has_count ? ReadCount(node, "num_heads") : FloorDiv(x->shape()[2], width);
    x = SplitHeads(b, x, heads, "the input");
  }
  const Dim turned = is_partial ? ReadCount(node, "rotary_embedding_dim") : x->shape()[3];
  b.RequireEqual(width, turned,
                 std::format("cos_cache has the shape {}, but {} elements of each head turn",
                             ToString(node.input(2)->shape()), ToString(turned)));

  const Value* positions = node.input(1);
  if (positions->rank() < 2) {  // That of the first token.
    const Formula first(b, AsScalar(b, positions, "position_ids"));
    positions = (first + Positions(b, x->shape()[2], 1, 2)).value();
  } else {
    positions = WithShape(b, positions, {x->shape()[0], x->shape()[2]}, "position_ids");
  }
  x = Rotate(b, x, positions, node.input(2), node.input(3), node.Flag("interleaved"));
  return ConvertEach(b, {is_split ? x : MergeHeads(b, x)}, stored);
}

}  // namespace sylvite::microsoft
