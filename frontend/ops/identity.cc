#include "frontend/ops/importers.h"

namespace sylvite {

Values ImportIdentity(NodeContext& node) { return node.SetOutputs(node.values()); }

}  // namespace sylvite
