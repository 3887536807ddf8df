#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "support/error.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr char kModel[] = R"(g (int8[n] a, int8[n] b, bool c) => (y) {
    sum = Add(a, b)
    chosen = If<then_branch = t () => (p) { p = Neg(sum) },
                else_branch = e () => (q) { q = Identity(a) }>(c)
    y = com.example.Thing(chosen) })";

Graph Import(const std::string& input, const ImportOptions::Fixed& value,
             const std::vector<std::string>& outputs = {"chosen"}) {
  ImportOptions options;
  options.fixed[input] = value;
  options.outputs = outputs;
  return ImportModel(SaveModel(kModel), options).graph;
}

TEST(Specialize, FixesAnInputWithItsDimensionsAndSelectsAnInnerValue) {
  for (const auto& value :
       std::vector<ImportOptions::Fixed>{"1,-2", ParseTensor("int8[2] {1,-2}")}) {
    const Graph graph = Import("a", value);
    EXPECT_EQ(graph.inputs[0].shape, Shape{2});
    EXPECT_EQ(graph.outputs[0].name, "chosen");
    EXPECT_EQ(Evaluate(graph, {ParseTensor("int8[2] {10,20}"), ParseTensor("bool {1}")})[0],
              ParseTensor("int8[2] {-11,-18}"));
  }
}

TEST(Specialize, NamesWhatIsWrong) {
  auto refuses = [](const std::string& text) { return ThrowsMessage<UserError>(HasSubstr(text)); };
  EXPECT_THAT([] { Import("z", "1"); }, refuses(R"(inputs are: "a", "b", "c")"));
  EXPECT_THAT([] { Import("a", "128"); }, refuses(R"("128" is neither a value of type i8)"));
  EXPECT_THAT([] { Import("a", "1.5"); }, refuses(R"("1.5" is neither)"));
  EXPECT_THAT([] { Import("c", "1,0"); }, refuses("2 values do not fill bool[]"));
  EXPECT_THAT([] { Import("a", ParseTensor("float[1] {1}")); }, refuses("i8[n], not f32[1]"));
  EXPECT_THAT([] { Import("c", "1", {"p"}); }, refuses(R"(has no value "p")"));
  EXPECT_THAT([] { Import("c", "1", {"sum", "sum"}); }, refuses("given twice"));
}

}  // namespace
}  // namespace sylvite
