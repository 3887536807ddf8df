#pragma once

// The importers of signal processing and random numbers, by the file that defines them.

#include "frontend/node_context.h"

namespace sylvite {

// random.cc
Values ImportBernoulli(NodeContext& node);
Values ImportDropout(NodeContext& node);
Values ImportMultinomial(NodeContext& node);
// These two are the Like forms as well.
Values ImportRandomNormal(NodeContext& node);
Values ImportRandomUniform(NodeContext& node);

// signal.cc
// a0 - a1 cos(t) + a2 cos(2 t), over one turn of t.
Importer CosineWindow(double a0, double a1, double a2);
Values ImportDft(NodeContext& node);
Values ImportHammingWindow(NodeContext& node);
Values ImportMelWeightMatrix(NodeContext& node);
Values ImportStft(NodeContext& node);

}  // namespace sylvite
