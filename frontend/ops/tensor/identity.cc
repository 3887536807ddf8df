#include "frontend/ops/tensor/importers.h"

namespace sylvite {

Values ImportIdentity(NodeContext& node) { return node.SetOutputs(node.values()); }

}  // namespace sylvite
