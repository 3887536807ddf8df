#include "frontend/node_context.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/error.h"

namespace sylvite {
namespace {

class MockSurroundings : public Surroundings {
 public:
  MOCK_METHOD(WalkState&, state, (), (override));
  MOCK_METHOD(Premises&, premises, (), (override));
  MOCK_METHOD(OnnxValues, Import, (const ModelGraph&, Builder&, const OnnxValues&, const Premises&),
              (override));
};

TEST(NodeContext, RefusesAnAttributeThatTheImporterHasNotRead) {
  const ModelNode model_node = {.attributes = {{"axis", int64_t{1}}}};
  Graph graph;
  Builder builder(graph.body);
  MockSurroundings surroundings;
  NodeContext node(model_node, {}, builder, surroundings);
  EXPECT_THAT([&] { node.RequireAllConsumed(); },
              testing::ThrowsMessage<UserError>(
                  testing::HasSubstr(R"(attribute "axis" is not supported yet)")));
  EXPECT_EQ(node.Get<int64_t>("axis"), 1);
  EXPECT_NO_THROW(node.RequireAllConsumed());
}

}  // namespace
}  // namespace sylvite
