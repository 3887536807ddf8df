#include "ir/verify.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "ir/text.h"
#include "support/error.h"

namespace sylvite {
namespace {

void ExpectInvalid(const Graph& graph, const std::string& message) {
  EXPECT_THAT([&] { Verify(graph); },
              testing::ThrowsMessage<InternalError>(testing::HasSubstr(message)));
}

Graph WithNodes(const std::string& nodes) {
  return Parse("graph(%x: f32[n], %flag: bool[], %i: i64[]) { " + nodes + " return }");
}

// Breaks a valid graph in a way that text cannot spell.
void ExpectInvalidAfter(const std::function<void(Graph&, Node&)>& change,
                        const std::string& message) {
  Graph graph = Parse(R"(
    graph(%x: f32[n], %flag: bool[]) {
      %y = map(%x, %x) fn=add "sum"
      %z = if(%flag) results=[f32[n]] { %inner = map(%x, %y) fn=mul return %inner } { return %y }
      return %z
    })");
  Verify(graph);
  change(graph, *graph.body.nodes[0]);
  ExpectInvalid(graph, message);
}

TEST(Verify, Values) {
  ExpectInvalidAfter([](Graph&, Node& sum) { sum.inputs[0] = sum.output(); },
                     "invalid map from sum: an operand is not defined before it");
  ExpectInvalidAfter(
      [](Graph& graph, Node&) { graph.body.results = graph.body.nodes[1]->regions[0].results; },
      "a result is not defined in its region");
  ExpectInvalidAfter([](Graph&, Node& sum) { sum.outputs[0]->producer = nullptr; },
                     "names another producer");
  ExpectInvalidAfter([](Graph& graph, Node& sum) { graph.body.parameters[0]->producer = &sum; },
                     "a parameter has a producer");
  ExpectInvalid(WithNodes("%y = kernel(%x) (%a: f32[n]) { %b = map(%a, %x) fn=add return %b }"),
                "an operand is not defined before it");
}

TEST(Verify, Types) {
  ExpectInvalidAfter([](Graph&, Node& sum) { sum.op = Map{Fn::kLt}; },
                     "a result is f32[n], not bool[n]");
  ExpectInvalidAfter([](Graph&, Node& sum) { sum.op = Map{Fn::kXor}; }, "from sum: map(f32[n], ");
  ExpectInvalidAfter([](Graph&, Node& sum) { sum.outputs.push_back(std::make_unique<Value>()); },
                     "wrong number of results");
  ExpectInvalid(WithNodes("%y = if(%flag) results=[f32[3]] { return %x } { return %x }"),
                "f32[n] arrives as f32[3]");
  ExpectInvalid(
      WithNodes(R"(%y = loop(%flag, %x) max_trips=9 trip=t trips=u results=[f32[m]] (%a: f32[n]) {
                               %b = concat(%a, %a) axis=0 return %flag, %b })"),
      "f32[2*n] arrives as f32[n]");
}

TEST(Verify, Symbols) {
  ExpectInvalid(WithNodes("%y = iota count=k to_dim(%i) symbol=k"), "symbol k is not defined");
  ExpectInvalid(WithNodes("to_dim(%i) symbol=n"), "its symbol is defined already");
  ExpectInvalid(
      WithNodes("if(%flag) results=[] { to_dim(%i) symbol=k return } { return } %y = iota count=k"),
      "symbol k is not defined");
  ExpectInvalidAfter(
      [](Graph& graph, Node&) { graph.body.Append(Iota{Dim::Symbol("n", {1, 5})}, {}); },
      "symbol n has two ranges");
}

TEST(Verify, Ports) {
  ExpectInvalidAfter([](Graph& graph, Node&) { graph.inputs.clear(); }, "for each parameter");
  ExpectInvalidAfter([](Graph& graph, Node&) { graph.outputs.clear(); }, "for each result");
  const std::pair<const char*, const char*> kCases[] = {
      {"graph(%x: f32[2] ?) { return }", "an input has no shape"},
      {"graph(%x: f32[2] [1,2]) { return }", "a port's rank is not its value's"},
      {"graph(%x: f32[2*n]) { return }", "symbol n is not defined"},
      {"graph(%x: f32[n]) { return %x [n+1] }", "not a constant or a symbol"},
      {"graph(%x: f32[n]) { return %x [m] }", "symbol m is not defined"},
      {"graph(%x: f32[n] [m]) { return }", "symbol n is not defined"},
      {"require lhs=m relation=equal rhs=1 graph(%x: f32[n]) { return }",
       "symbol m is not defined"},
      {"port_symbols n=1..4 graph(%x: f32[n]) { return }", "wider range than its port"},
  };
  for (auto [text, message] : kCases) ExpectInvalid(Parse(text), message);
}

TEST(Verify, WritesInPlace) {
  const std::string empty = "%e = uninitialized type=f32[n] ";
  ExpectInvalid(WithNodes("%y = insert(%x, %x) starts=[0]"), "not being filled");
  ExpectInvalid(WithNodes(empty + "%y = insert(%e, %x) starts=[0] %z = insert(%e, %x) starts=[0]"),
                "has another use");
  const std::string body = "(%a: f32[n], %b: f32[n]) { %c = insert(%a, %b) starts=[0] return %c }";
  Verify(WithNodes(empty + "%y = kernel(%e, %x) " + body + " %z = kernel(%y, %x) " + body));
  ExpectInvalid(WithNodes(empty + "%y = kernel(%x, %e) " + body), "not being filled");
  ExpectInvalid(WithNodes(empty + R"(%y = kernel(%x, %e) (%a: f32[n], %b: f32[n]) {
                                       %c = insert(%b, %a) starts=[0] return %c })"),
                "does not write into operand 0");
}

// The parser passes on what InferTypes says.
TEST(InferTypes, RefusesWhatDoesNotFit) {
  const std::string sliding = " strides=[1] dilations=[1] before=[0] extents=[1] ";
  const std::pair<std::string, const char*> kCases[] = {
      {"from_dims type=f32[] elements=[1]", "must be integer or bool"},
      {"from_dims type=i64[2] elements=[1]", "do not fill"},
      {"iota count=-1", "an extent is negative"},
      {"iota count=1 { return }", "wrong number of regions"},
      {"map(%x, %v) fn=add", "the shapes differ"},
      {"map(%x, %x, %x) fn=select", "the element types differ"},
      {"map(%h, %h, %h) fn=fma", "does not take this element type"},
      {"cast(%h) to=f64", "a storage type cannot be cast"},
      {"bitcast(%x) to=f64", "the sizes differ"},
      {"bitcast(%flag) to=u8", "a bool has no fixed bits"},
      {"reshape(%x) shape=[n+1]", "the element counts differ"},
      {"transpose(%m) order=[0,1,1]", "not a permutation"},
      {"broadcast(%v) shape=[4]", "neither 1 nor the result's"},
      {"broadcast(%v) shape=[1,3]", "the ranks differ"},
      {"slice(%v) starts=[1] steps=[2] shape=[2]", "reaches outside"},
      {"pad(%v, %v) before=[0] after=[0]", "must be a scalar"},
      {"pad(%v, %s) before=[-1] after=[0]", "an amount is negative"},
      {"concat(%v, %x) axis=1", "no such axis"},
      {"concat(%m, %w) axis=0", "differ off the axis"},
      {"gather(%v, %x) axis=0", "indices must be"},
      {"reduce(%v) combine=sub axis=0", "a fold combines by"},
      {"matmul(%v, %v)", "the rank is below 2"},
      {"matmul(%m, %w)", "the batches differ"},
      {"matmul(%m, %m)", "the inner extents differ"},
      {"conv(%m, %w)" + sliding + "groups=0", "there must be a group"},
      {"conv(%m, %w)" + sliding + "groups=1", "the input channels differ"},
      {"conv(%m, %w)" + sliding + "groups=2", "do not divide the output channels"},
      {"window(%m) combine=add taps=[1] strides=[0] dilations=[1] before=[0] extents=[1]",
       "must be positive"},
      {"assert(%s)", "expected one bool"},
      {"to_dim(%s) symbol=k", "expected one i64"},
      {"to_dim(%i) symbol=2*k", "must define a symbol"},
      {"if(%flag) results=[f32[3]] { return %v } { return %s }", "another element type or rank"},
      {"if(%flag) results=[f32[3]] { return %v } { return }", "wrong number of results"},
      {"loop(%flag, %v) max_trips=9 trip=t trips=u results=[f32[3]] { return %flag, %v }",
       "number of parameters"},
      {"insert(%v, %v) starts=[1]", "reaches outside"},
      {"kernel(%v) (%a: f32[4]) { return %a }", "a parameter's type"},
      {R"(call(%v) symbol="k" result=f32[4] in_place=true arguments=[] scratch_bytes=0
          useful_tasks=1)",
       "as large as operand 0"},
  };
  for (const auto& [node, message] : kCases) {
    const std::string text = R"(
      graph(%x: f32[n], %v: f32[3], %s: f32[], %h: f16[], %flag: bool[], %i: i64[], %m: f32[1,3,4],
            %w: f32[2,2,5]) { %y = )" +
                             node + " return }";
    EXPECT_THAT([&] { Parse(text); },
                testing::ThrowsMessage<UserError>(testing::HasSubstr(message)))
        << node;
  }
}

}  // namespace
}  // namespace sylvite
