#include "tests/conformance/operators_page.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace sylvite {
namespace {

TEST(OperatorsPage, IsCurrent) {
  EXPECT_TRUE(ReadFile("docs/operators.md") == MakeOperatorsPage())
      << "docs/operators.md is stale: ./bazelw run //tests/conformance:write_operators_page";
}

}  // namespace
}  // namespace sylvite
