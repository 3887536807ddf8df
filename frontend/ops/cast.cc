#include "frontend/element_type.h"
#include "frontend/ops/convert.h"
#include "frontend/ops/importers.h"

namespace sylvite {
namespace {

Values CastTo(NodeContext& node, DType to) { return {ConvertAsNodeSays(node, node.input(0), to)}; }

}  // namespace

Values ImportCast(NodeContext& node) {
  return CastTo(node, node.opset() < 6 ? FromOnnxType(node.Get<std::string>("to"))
                                       : FromOnnxType(node.Get<int64_t>("to")));
}

Values ImportCastLike(NodeContext& node) { return CastTo(node, node.input(1)->dtype()); }

}  // namespace sylvite
