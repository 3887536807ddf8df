// Operators that PyTorch exports as several nodes, and that the importers recognise.

#include <gtest/gtest.h>

#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"

namespace sylvite {
namespace {

void ExpectValues(const std::string& graph, const std::string& input,
                  const std::vector<double>& want) {
  const Tensor got = Evaluate(ImportModel(SaveModel(graph)).graph, {ParseTensor(input)})[0];
  ASSERT_EQ(got.count(), std::ssize(want));
  for (int64_t i = 0; i < got.count(); ++i) EXPECT_FLOAT_EQ(got.DoubleAt(i), want[i]) << i;
}

TEST(Spellings, Mish) {
  ExpectValues("g (float[3] x) => (y) { s = Softplus(x) t = Tanh(s) y = Mul(x, t) }",
               "float[3] {-20, 1, 200}", {-4.1223072e-8, 0.8650984, 200});
}

// The groups have the means 2 and 20, and the deviations 1 and 10.
TEST(Spellings, GroupNormScalesEachGroup) {
  ExpectValues(R"(g (float[1,4,1,2] x) => (y)
      <int64[3] groups = {0, 2, -1}, float[2] scale = {2, 3}, float[2] bias = {0, 10}> {
        r = Reshape(x, groups)
        y = InstanceNormalization<epsilon = 0.0>(r, scale, bias) })",
               "float[1,4,1,2] {1,1, 3,3, 30,10, 10,30}", {-2, -2, 2, 2, 13, 7, 7, 13});
}

}  // namespace
}  // namespace sylvite
