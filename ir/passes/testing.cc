#include "ir/passes/testing.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <random>

#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace sylvite {

std::string Elements(int count, int limit, const std::string& suffix) {
  std::mt19937 random(2);
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += std::format("{}{}{}", i == 0 ? "" : ", ",
                        static_cast<int>(random() % (2 * limit + 1)) - limit, suffix);
  }
  return "{" + text + "}";
}

std::string Rewritten(const std::function<Graph(const Graph&)>& pass, std::string_view text,
                      double tolerance, int64_t run_time_extent) {
  const Graph before = Parse(text);
  const Graph after = pass(before);
  Verify(after);
  std::mt19937 random(1);
  std::vector<Tensor> inputs;
  for (const auto& parameter : before.body.parameters) {
    Ints extents;
    for (const Dim& extent : parameter->shape())
      extents.push_back(extent.constant().value_or(run_time_extent));
    std::vector<double> values(Tensor(parameter->dtype(), extents).count());
    for (double& value : values) value = std::uniform_real_distribution<>(-300, 300)(random);
    inputs.push_back(Tensor::FromDoubles(parameter->dtype(), extents, values));
  }
  const Tensor want = Evaluate(before, inputs)[0], got = Evaluate(after, inputs)[0];
  EXPECT_EQ(got.type(), want.type());
  double largest = 0, error = 0;
  for (int64_t i = 0; i < want.count(); ++i) {
    largest = std::max(largest, std::abs(want.DoubleAt(i)));
    error = std::max(error, std::abs(want.DoubleAt(i) - got.DoubleAt(i)));
  }
  EXPECT_GT(largest, 0);
  EXPECT_LE(error, tolerance * largest);
  return Print(after, {.large_constants = false});
}

}  // namespace sylvite
