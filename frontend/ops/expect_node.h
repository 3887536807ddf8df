#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "frontend/testing.h"

namespace sylvite {

using Texts = std::vector<std::string>;

// Holds the results of EvaluateNode to `outputs`: integers exactly, and floats within 4 ulp of f32.
inline void Expect(const std::string& node, int opset, const Texts& inputs, const Texts& outputs) {
  SCOPED_TRACE(node);
  std::vector<Tensor> got;
  ASSERT_NO_THROW(got = EvaluateNode(node, opset, inputs));
  ASSERT_EQ(got.size(), outputs.size());
  for (size_t i = 0; i < got.size(); ++i) {
    const Tensor want = ParseTensor(outputs[i]);
    ASSERT_EQ(ToString(got[i].type()), ToString(want.type()));
    for (int64_t k = 0; k < want.count(); ++k) {
      if (IsFloat(want.dtype())) {
        EXPECT_FLOAT_EQ(got[i].DoubleAt(k), want.DoubleAt(k)) << "at " << k;
      } else {
        EXPECT_EQ(got[i].IntAt(k), want.IntAt(k)) << "at " << k;
      }
    }
  }
}

}  // namespace sylvite
