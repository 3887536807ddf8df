#include "ir/graph.h"

#include <gtest/gtest.h>

#include "ir/text.h"

namespace sylvite {
namespace {

TEST(Graph, DeadNodesGoAndEffectsStay) {
  Graph graph = Parse(R"(
    graph(%x: f32[n], %flag: bool[]) {
      %dead = map(%x, %x) fn=add
      %pure = if(%flag) results=[f32[n]] { return %dead } { return %x }
      %tested = map(%flag, %flag) fn=and
      if(%flag) results=[] { %unused = iota count=2 assert(%tested) return } { return }
      %sized = if(%flag) results=[f32[m]] { return %x } { return %x }
      %y = iota count=m
      return %y
    })");
  RemoveDeadNodes(graph.body);
  std::string names;
  ForEachNode(graph.body, [&](const Node& node) { names.append(NameOf(node.op)).append(" "); });
  EXPECT_EQ(names, "map if assert if iota ");
}

TEST(Graph, UsersCountEachOperandAndResult) {
  Graph graph = Parse(R"(
    graph(%x: f32[n], %flag: bool[]) {
      %y = if(%flag) results=[f32[n]] { %square = map(%x, %x) fn=mul return %square } { return %x }
      return %y
    })");
  Users users = FindUsers(graph.body);
  const Node* square = graph.body.nodes[0]->regions[0].nodes[0].get();
  EXPECT_EQ(users[graph.body.parameters[0].get()],
            (std::vector<const Node*>{nullptr, square, square}));
  EXPECT_EQ(users[graph.body.results[0]], std::vector<const Node*>{nullptr});
}

}  // namespace
}  // namespace sylvite
