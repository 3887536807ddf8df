#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "support/error.h"

namespace sylvite {

Values ImportConcat(NodeContext& node) {
  Builder& b = node.builder();
  const Value* first = node.input(0);
  const int axis = NormalizeAxis(node.Find<int64_t>("axis").value_or(1), first->rank());
  Values parts;
  for (const Value* input : node.inputs()) {
    const std::string message =
        std::format("shapes {} and {} cannot be joined along axis {}", ToString(first->shape()),
                    ToString(input->shape()), axis);
    if (input->rank() != first->rank()) throw UserError("{}", message);
    Shape shape = first->shape();
    shape[axis] = input->shape()[axis];
    parts.push_back(b.Conform(input, shape, message));
  }
  return {b.Emit(Concat{axis}, parts)};
}

}  // namespace sylvite
