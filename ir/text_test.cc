#include "ir/text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "ir/verify.h"
#include "support/error.h"

namespace sylvite {
namespace {

using ::testing::HasSubstr;

constexpr char kEveryOp[] = R"(symbols n, s=1..512, "?0"=-4..4, m, trip, trips, k, room
port_symbols s
require lhs=s relation=at_most rhs=512 failure=bad_argument message="too \"long\"\x0a" "first"
graph(%0: f32[n,s,4] as "x", %1: bool[] as "a flag", %2: i64[] as "i" ?, %3: f32[3] as "z" [s]) {
  %4 = constant value=f32[]{0.1} : f32[]
  %5 = from_dims type=i64[2] elements=[(n+1)/2,-min(s,7)+3] : i64[2]
  %6 = iota count=n*s : i64[n*s]
  %7 = map(%0, %0) fn=add : f32[n,s,4] "node \"/a\\b\""
  %8 = cast(%7) to=i32 : i32[n,s,4]
  %9 = bitcast(%8) to=u32 : u32[n,s,4]
  %10 = reshape(%6) shape=[1,n*s] : i64[1,n*s]
  %11 = transpose(%0) order=[0,2,1] : f32[n,4,s]
  %12 = broadcast(%10) shape=[3,n*s] : i64[3,n*s]
  %13 = slice(%3) starts=[2] steps=[-1] shape=[3] : f32[3]
  %14 = pad(%3, %4) before=[n] after=[0] : f32[n+3]
  %15 = concat(%3, %14) axis=0 : f32[n+6]
  %16 = gather(%15, %5) axis=0 : f32[2]
  %17 = reduce(%0) combine=max axis=2 : f32[n,s,1]
  %18 = matmul(%0, %11) : f32[n,s,s]
  %19 = uninitialized type=f32[1,2,6] : f32[1,2,6]
  %20 = conv(%0, %19) strides=[1] dilations=[1] before=[0] extents=[s] groups=2 : f32[n,s,6]
  %21 = window(%0) combine=add taps=[2] strides=[2] dilations=[1] before=[0] extents=[s/2] : f32[n,s/2,4]
  check lhs=n relation=equal rhs=s failure=over_bound message=""
  assert(%1) failure=bad_index message="no"
  to_dim(%2) symbol="?0"
  %22 = if(%1) results=[f32[m]] : f32[m] "choice" {
    return %3
  } {
    return %14
  }
  %23, %24 = loop(%1, %3, %2) max_trips=7 trip=trip trips=trips results=[f32[3],i64[]] : f32[3], i64[] (%25: f32[k], %26: i64[]) {
    return %1, %3, %26
  }
  %27 = kernel(%14, %3) : f32[n+3] (%28: f32[n+3], %29: f32[3]) {
    %30 = insert(%28, %29) starts=[n] : f32[n+3]
    return %30
  }
  %31 = call(%0) symbol="k0" result=f32[n] in_place=false arguments=[n] scratch_bytes=64 useful_tasks=n : f32[n]
  %32, %33 = routine(%3) name="Sort" arguments=[3] results=[f32[3],i64[]] : f32[3], i64[]
  %34 = reserve(%3) axis=0 needed=n capacity=room : f32[room]
  %35 = seed : u64[]
  %36 = uninitialized type=f32[4,4,4,4] : f32[4,4,4,4]
  %37 = winograd(%36, %36) strides=[1,1] dilations=[1,1] before=[0,0] extents=[2,2] : f32[4,2,2,4]
  %38 = uninitialized type=u32[1,1,16] : u32[1,1,16]
  %39 = uninitialized type=f32[1,1,16] : f32[1,1,16]
  %40 = block_matmul(%0, %38, %39, %39) bits=8 block=4 columns=5 : f32[n,s,5]
  return %7 as "y" [n,s,4], %22 as "w" ?
}
)";

TEST(Text, EveryOpRoundTrips) {
  Graph graph = Parse(kEveryOp);
  EXPECT_EQ(Print(graph), kEveryOp);
  std::set<size_t> ops;
  ForEachNode(graph.body, [&](const Node& node) { ops.insert(node.op.index()); });
  EXPECT_EQ(ops.size(), std::variant_size_v<Op>);
  EXPECT_EQ(graph.preconditions[0].check.message, "too \"long\"\n");
  EXPECT_EQ(graph.preconditions[0].check.lhs.range(), (Interval{0, kMaxDim}));
  EXPECT_EQ((*graph.inputs[0].shape)[1].range(), (Interval{0, kMaxDim}));
  EXPECT_EQ(graph.body.parameters[0]->shape()[1].range(), (Interval{1, 512}));
}

TEST(Text, PortsKeepTheirRolesAndState) {
  const std::string text =
      R"(graph(%0: bool[] as "x" role=present, %1: f32[2] as "h" next_state="y") {
  return %0 as "z" [] role=present, %1 as "y" ?
}
)";
  const Graph graph = Parse(text);
  EXPECT_EQ(graph.outputs[0].role, Port::Role::kPresent);
  EXPECT_EQ(graph.inputs[1].next_state, "y");
  EXPECT_EQ(Print(graph), text);
}

TEST(Text, ReadsTheBriefForm) {
  Graph graph = Parse(R"(
    graph(%x: f32[n, 2]) {  # A comment.
      %twos = constant() value=f32[2,1]{2}
      %y = matmul(%x, %twos)
      %flat = reshape(%x) shape=[2 * n]
      check rhs=9 lhs=n relation=at_most
      return %y, %flat
    })");
  Verify(graph);
  EXPECT_EQ(Print(graph), R"(symbols n
graph(%0: f32[n,2] as "x") {
  %1 = constant value=f32[2,1]{2, 2} : f32[2,1]
  %2 = matmul(%0, %1) : f32[n,1]
  %3 = reshape(%0) shape=[2*n] : f32[2*n]
  check lhs=n relation=at_most rhs=9 failure=bad_argument message=""
  return %2 as "y" [n,1], %3 as "flat" ?
}
)");
}

TEST(Text, ConstantsKeepEveryBit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2600; ++trial) {
    Tensor tensor(static_cast<DType>(trial % 13), {static_cast<int64_t>(random() % 20)});
    // Extreme bytes make subnormals, infinities and NaNs common.
    constexpr uint8_t kExtremes[] = {0, 0, 1, 0x7f, 0x80, 0xff, 0xf0};
    for (std::byte& byte : tensor.mutable_bytes()) {
      byte = static_cast<std::byte>(trial % 2 == 0 ? random() : kExtremes[random() % 7]);
    }
    Graph graph;
    graph.body.Append(Constant{tensor}, {});
    std::string text = Print(graph);
    ASSERT_TRUE(Parse(text).body.nodes[0]->As<Constant>()->value == tensor) << text;
  }
}

TEST(Text, SpecialNumbersAreReadable) {
  const std::string value = "value=f32[5]{-0, inf, nan, 1e-45, 3.4028235e+38}";
  EXPECT_THAT(Print(Parse("graph() { %c = constant " + value + " return }")), HasSubstr(value));
}

TEST(Text, OptionsLeaveThingsOut) {
  Graph graph = Parse(R"(graph() { %c = constant value=i8[99]{1} "here" return })");
  EXPECT_EQ(Print(graph, {.origins = false, .large_constants = false}),
            "graph() {\n  %0 = constant value=i8[99]{...} : i8[99]\n  return\n}\n");
}

TEST(Text, ErrorsNameTheLine) {
  const std::pair<std::string, std::string> kCases[] = {
      {"%y = frobnicate(%x)", "expected an op"},
      {"%y = map(%x, %z) fn=add", "%z is not defined"},
      {"%x = map(%x, %x) fn=add", "%x is defined twice"},
      {"%y = map(%x, %x) fn=plus", "expected a name such as"},
      {"%y = map(%x, %x) f=add", "expected the attribute \"fn\""},
      {"%y = map(%x) fn=add", "map(f32[2]): wrong number of operands"},
      {"%y = map(%x, %x) fn=add : f32[3]", "the result is f32[2], not f32[3]"},
      {"map(%x, %x) fn=add", "the number of results is 1"},
      {"%y = constant value=f32[3]{1, 2}", "the elements do not fill f32[3]"},
      {"%y = constant value=u8[1]{256}", "expected a number in range"},
      {"%y = constant value=u8[2]\"00\"", "the bytes do not fill u8[2]"},
      {"%y = constant value=u8[1]\"0g\"", "\"0g\" is not hexadecimal"},
      {"%y = constant value=u8[n]{0}", "a constant cannot be u8[n]"},
      {"%y = constant value=u8[99999999]{0}",
       "the text is too short for a constant of u8[99999999]"},
      {"%y = constant value=u8[-1]{0}", "a constant cannot be u8[-1]"},
      {"%y = iota count=3 \"open", "a string does not end"},
      {R"(%y = iota count=3 "\q")", "unknown escape in a string"},
      {"return } }", "expected the end"},
  };
  for (const auto& [line, message] : kCases) {
    EXPECT_THAT([&] { Parse("graph(%x: f32[2]) {\n" + line + "\nreturn %x }"); },
                testing::ThrowsMessage<UserError>(HasSubstr("line 2: " + message)));
  }
}

TEST(Text, AnEmptyRangeIsAnError) {
  EXPECT_THAT([] { Parse("symbols n=3..2 graph() { return }"); },
              testing::ThrowsMessage<UserError>(HasSubstr("the range is empty")));
}

TEST(Text, AProductOfManySumsIsAnError) {
  std::string shape = "1";
  for (int i = 0; i < 30; ++i) shape += ",n" + std::to_string(i) + "+1";
  EXPECT_THROW(Parse("graph(%x: f32[n]) { %y = reshape(%x) shape=[" + shape + "] return %y }"),
               LongFormula);
}

TEST(Text, TruncatedTextIsAnError) {
  std::string_view text = kEveryOp;
  for (size_t size = 0; size + 1 < text.size(); size += 7) {
    EXPECT_THROW(Parse(text.substr(0, size)), UserError) << size;
  }
}

}  // namespace
}  // namespace sylvite
