#pragma once

namespace onnx {
class ISchemaRegistry;
}

namespace sylvite {

// onnx's own schemas, and ours for the operators that ONNX Runtime adds. So nodes of both kinds are
// checked alike, and importers can rely on their inputs' and attributes' types.
const onnx::ISchemaRegistry& Schemas();

}  // namespace sylvite
