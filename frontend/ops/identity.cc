#include "frontend/ops/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"
#include "ir/fold.h"
#include "ir/math.h"

namespace sylvite {

Values ImportDropout(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  // Before opset 12 the runtime chooses the mode, and ours is inference.
  for (const char* name : {"is_test", "ratio", "seed"}) node.Ignore(name);
  if (const Value* training = node.input(2)) {
    const Value* keeps_all = Not(b, AsScalar(b, training, "training_mode"));
    if (const Value* ratio = node.input(1)) {
      ratio = Convert(b, AsScalar(b, ratio, "ratio"), DType::kF64);
      keeps_all =
          b.Apply(Fn::kOr, {keeps_all, b.Apply(Fn::kEq, {ratio, b.Scalar(DType::kF64, 0)})});
    }
    const std::string message = "training mode is not supported yet";
    const std::optional<Tensor> known = KnownSplat(keeps_all);
    if (known && known->IntAt(0) == 0) throw UserError("{}", message);
    if (!known) b.EmitAll(Assert{Failure::kBadArgument, message}, {keeps_all});
  }
  const DType mask_type = node.opset() < 10 ? x->dtype() : DType::kBool;
  return {x, b.BroadcastTo(b.Scalar(mask_type, 1), x->shape())};
}

Values ImportIdentity(NodeContext& node) { return node.SetOutputs(node.values()); }

}  // namespace sylvite
