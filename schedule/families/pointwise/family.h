#pragma once

#include "schedule/families/interface.h"

namespace sylvite {

// Nothing but elementwise work and gathers. Its algorithm is just Operands::Result.
struct Pointwise {
  static std::optional<Pointwise> Arrange(const Node* leader, NestBuilder& builder);
  Settings Fields() {
    return {"pointwise",
            {{"vectors", &vectors},
             {"inner_axis", &inner_axis},
             {"interleave", &interleave},
             {"transpose", &transpose}}};
  }
  void Default(const Sizing& sizing);
  void Check(const Limits& limits) const;
  Footprint Measure(const Nest& nest) const;
  Pipelines Lower(const Operands& operands) const;

  // Its schedule.
  Vectors vectors;
  // An axis whose loop goes inside that over the steps, as a transposing copy wants. 0 is none.
  int inner_axis = 0;
  // Whether the vectors lie along the second axis, and those of a short first one are interleaved.
  bool interleave = false;
  // Whether the work is done in vectors along `inner_axis`, and transposed in registers. It has an
  // effect only where both axes are static.
  bool transpose = false;

  bool Transposes(const Nest& nest) const;
};

}  // namespace sylvite
