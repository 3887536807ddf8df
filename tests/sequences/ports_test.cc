#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "frontend/testing.h"
#include "tests/sequences/harness.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(SequenceInput, RefusesAWrongLayout) {
  const TestModel copy("g (seq(float[]) s) => (y) { y = Identity(s) }");
  const NamedValue s = Many({"float[2,2] {1,2,3,4}", "float[1] {5}"});
  auto damaged = [&](const std::function<void(sylvite_layout*)>& damage) {
    std::vector<Tensor> parts = PackSequence(DType::kF32, s.tensors);
    damage(parts[1].mutable_data<sylvite_layout>());
    return copy.OnPorts(parts);
  };
  EXPECT_EQ(damaged([](auto* rows) { rows[1].dims[1] = -7; }), "<[2,2]{1,2,3,4} [1]{5}>");
  const std::function<void(sylvite_layout*)> damages[] = {
      [](auto* rows) { rows[0].start = -1; },
      [](auto* rows) { rows[1].start = 5; },
      [](auto* rows) { rows[1].rank = -1; },
      [](auto* rows) { rows[1].rank = 17; },
      [](auto* rows) { rows[1].dims[0] = 2; },
      [](auto* rows) { rows[1].dims[0] = 0; },
      [](auto* rows) { rows[0].dims[0] = rows[0].dims[1] = -2; },
      [](auto* rows) { rows[0].dims[0] = (int64_t{1} << 62) + 1, rows[0].dims[1] = 4; }};
  for (const auto& damage : damages) EXPECT_EQ(damaged(damage), "bad argument: input \"s\"");
}

TEST(SequenceInput, MustFitItsDeclaration) {
  const TestModel copy("g (optional(seq(float[n,1])) s) => (y) { y = Identity(s) }",
                       {.dims = {{"n", {0, 2}}}});
  EXPECT_EQ(copy({Many({"float[1,1] {1}", "float[2,1] {2,3}"})}), "<[1,1]{1} [2,1]{2,3}>");
  EXPECT_EQ(copy({Many({})}), "<>");
  EXPECT_EQ(copy({None()}), "none");
  for (const char* tensor : {"float[1] {1}", "float[1,2] {1,2}", "float[3,1] {1,2,3}"}) {
    EXPECT_THAT(copy({Many({tensor})}), StartsWith("bad argument")) << tensor;
  }
  EXPECT_THROW(copy({Many({"int32[1,1] {1}"})}), UserError);
}

TEST(ValueFiles, KeepEachKindAndRefuseAnother) {
  const NamedValue two = Many({"float[2] {1,2}", "float {3}"});
  const NamedValue one = One("float[2] {1,2}");
  const Container sequence = {.is_sequence = true};
  const Container optional = {.is_optional = true};
  const Container both = {true, true};
  const std::pair<NamedValue, Container> cases[] = {{two, sequence},  {Many({}), sequence},
                                                    {one, optional},  {None(), optional},
                                                    {Many({}), both}, {None(), both}};
  for (const auto& [value, container] : cases) {
    const NamedValue read = DecodeValueProto(EncodeValueProto(value, container), container, {});
    EXPECT_EQ(read.present, value.present);
    EXPECT_TRUE(read.tensors == value.tensors);
  }
  EXPECT_THROW(DecodeValueProto(EncodeValueProto(one, {}), sequence, {}), UserError);
  EXPECT_THROW(DecodeValueProto(EncodeValueProto(one, {}), optional, {}), UserError);
  EXPECT_THROW(DecodeValueProto(EncodeValueProto(two, both), optional, {}), UserError);
}

TEST(State, IsReadWholeBeforeItIsWritten) {
  const TestModel swap(
      R"(g (uint8[3] a, double[2] b, double[2] c, double x) => (a2, b2, y, c2) {
        a2 = Add(a, a)
        b2 = Identity(c)
        c2 = Add(b, x)
        y = Identity(c2) })",
      {.states = {{"a", "a2"}, {"b", "b2"}, {"c", "c2"}}});
  EXPECT_EQ(swap({One("uint8[3] {1,2,3}"), One("double[2] {4,5}"), One("double[2] {6,7}"),
                  One("double {10}")}),
            "[3]{2,4,6}; [2]{6,7}; [2]{14,15}; [2]{14,15}");
  EXPECT_EQ(swap({None(), None(), None(), One("double {1}")}),
            "[3]{0,0,0}; [2]{0,0}; [2]{1,1}; [2]{1,1}");
}

TEST(State, NeedsAPairOfOneStaticType) {
  auto fault = [](const char* input, const char* output, Interval n = {2, 2}) {
    return FaultOf(R"(g (float[n] a, seq(float) s) => (same, longer, whole) {
        same = Neg(a)
        longer = Concat<axis=0>(a, a)
        whole = Cast<to=7>(a) })",
                   {.dims = {{"n", n}}, .states = {{input, output}}});
  };
  EXPECT_EQ(fault("a", "same"), "");
  EXPECT_THAT(fault("a", "same", {1, 2}), HasSubstr("fix it with --dim or --shape"));
  EXPECT_THAT(fault("a", "longer"), HasSubstr("is f32[2], but output \"longer\" is f32[4]"));
  EXPECT_THAT(fault("a", "whole"), HasSubstr("is i64[2]"));
  EXPECT_THAT(fault("b", "same"), HasSubstr("there is no input \"b\""));
  EXPECT_THAT(fault("a", "b"), HasSubstr("there is no output \"b\""));
  EXPECT_THAT(fault("s", "same"), HasSubstr("not a plain tensor"));
}

TEST(SequenceInput, RefusesTooManyElements) {
  const Interface interface(
      ImportModel(SaveModel("g (seq(uint8[n]) s) => (y) { y = SequenceLength(s) }")).graph);
  const NamedValue sequence = {"s", std::vector(2048, Tensor(DType::kU8, {1 << 20}))};
  EXPECT_THAT([&] { interface.ToPorts({sequence}); },
              testing::ThrowsMessage<UserError>(
                  HasSubstr("the sequence has more than 2147483647 elements")));
}

}  // namespace
}  // namespace sylvite
