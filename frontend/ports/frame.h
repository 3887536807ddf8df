#pragma once

#include "frontend/file/model.h"
#include "frontend/ports/camera.h"
#include "frontend/ports/ports.h"
#include "ir/builder.h"

namespace sylvite {

// Adds the ports of a camera's frame in the place of an image input, and gives the image that the
// model reads. Only the pixels that are sampled become floats. Throws UserError.
const Value* AddFrame(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                      const Declaration& input, const Camera& camera);

}  // namespace sylvite
