#include "frontend/import.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <format>
#include <fstream>

#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "ir/verify.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

std::string ErrorOf(const fs::path& path, const ImportOptions& options = {}) {
  try {
    ImportModel(path, options);
  } catch (const UserError& error) {
    return error.what();
  }
  return "";
}

Graph Import(const std::string& text, const ImportOptions& options = {}) {
  Graph graph = ImportModel(SaveModel(text), options).graph;
  Verify(graph);
  return graph;
}

std::optional<Failure> FailureOf(const Graph& graph, const std::vector<std::string>& inputs) {
  std::vector<Tensor> tensors;
  for (const std::string& input : inputs) tensors.push_back(ParseTensor(input));
  try {
    Evaluate(graph, tensors);
  } catch (const CheckFailed& error) {
    return error.failure;
  }
  return std::nullopt;
}

constexpr char kDynamic[] = "g (float[n,?,3] x) => (float[n,?,3] y) { y = Relu(x) }";

TEST(Import, ReportsEveryFaultAndBlamesNothingDownstream) {
  const ImportedModel model = ExamineModel(SaveModel(R"(
      g (float[2,3] x, float[2,4] w, bool c) => (float[2,3] y) {
        ["/a/Add"] sum = Add(x, w)
        fine = Relu(sum)
        inverse = Invert(fine)
        custom = com.example.Thing(x)
        y = If<then_branch = t () => (float r) { r = Cot(x) },
               else_branch = e () => (float s) { s = Relu(x) }>(c)
        lost = Relu(nowhere)
        fine = Relu(x)
      })"));
  EXPECT_THAT(
      model.faults,
      ElementsAre(
          HasSubstr(R"(model.onnx: node "/a/Add" (Add, opset 17): shapes [2,3] and [2,4] do not)"),
          HasSubstr(R"("inverse" (Invert, opset 17): ONNX has no such operator)"),
          HasSubstr(R"(operators of the domain "com.example" are not supported yet)"),
          HasSubstr(R"("r" (Cot, opset 17))"), HasSubstr(R"("nowhere" is undefined)"),
          HasSubstr(R"("fine" is defined twice)")));
  EXPECT_EQ(model.operator_counts.at("Relu"), 4);
}

TEST(Import, KeepsANameOnItsLine) {
  EXPECT_THAT(ErrorOf(SaveModel("g (float[1,1] x) => (float y) { [\"a\nb\"] y = Invert(x) }")),
              HasSubstr(R"(node "a\x0ab")"));
}

TEST(Import, RefusesWhatIsNotAModel) {
  const fs::path path = SaveModel(kDynamic);
  EXPECT_THAT(ErrorOf(path.parent_path()), HasSubstr("this is a folder"));
  EXPECT_THAT(ErrorOf(path.string() + "x"), HasSubstr("No such file"));
  fs::resize_file(path, fs::file_size(path) / 3);
  EXPECT_THAT(ErrorOf(path), HasSubstr("not an ONNX model, or it is truncated"));
  std::ofstream(path) << "Entry not found\n";
  EXPECT_THAT(ErrorOf(path), HasSubstr("not an ONNX model"));
  fs::resize_file(path, 0);
  EXPECT_THAT(ErrorOf(path), HasSubstr("model.onnx: the file is empty"));
  EXPECT_THAT(ErrorOf(SaveModel(kDynamic, 99)), HasSubstr("uses opset 99"));
  EXPECT_THAT(ErrorOf(SaveModel("g () => () {}")), HasSubstr("no outputs"));
}

TEST(Import, RefusesUnsupportedInputs) {
  EXPECT_THAT(ExamineModel(SaveModel("g (complex64[1] a, seq(float) b, float[] c) => (y) "
                                     "{ y = Identity(c) }"))
                  .faults,
              ElementsAre(HasSubstr(R"(input "a": element type COMPLEX64 is not supported yet)"),
                          HasSubstr("--shape c=")));
}

TEST(Import, NamesDimensionsAndAppliesOptions) {
  const Graph free = Import(kDynamic);
  EXPECT_EQ(free.inputs[0].shape, (Shape{Dim::Symbol("n"), Dim::Symbol("x[1]"), 3}));
  EXPECT_FALSE(free.outputs[0].shape);

  const Graph bound = Import(kDynamic, {{{"n", {2, 2}}}, {{"x", {{1, 4}, {1, 9}, {3, 3}}}}});
  EXPECT_EQ(bound.inputs[0].shape->at(0), 2);
  EXPECT_EQ(bound.inputs[0].shape->at(1).range(), (Interval{1, 9}));

  const Graph ranked = Import("g (float[] x) => (y) { y = Relu(x) }", {{}, {{"x", {{5, 5}}}}});
  EXPECT_EQ(ranked.inputs[0].shape, Shape{5});
}

TEST(Import, RefusesOptionsThatDoNotFit) {
  const fs::path path = SaveModel(kDynamic);
  EXPECT_THAT(ErrorOf(path, {{{"m", {1, 1}}}, {}}), HasSubstr(R"(dimensions are: "n", "x[1]")"));
  EXPECT_THAT(ErrorOf(path, {{}, {{"z", {}}}}), HasSubstr(R"(inputs are: "x")"));
  EXPECT_THAT(ErrorOf(path, {{}, {{"x", {{1, 1}}}}}), HasSubstr("of rank 3 and not 1"));
  EXPECT_THAT(ErrorOf(path, {{}, {{"x", {{1, 1}, {1, 1}, {4, 4}}}}}),
              HasSubstr("axis 2 cannot be 4"));
  EXPECT_THAT(ErrorOf(path, {{{"n", {2, 2}}}, {{"x", {{1, 1}, {1, 1}, {3, 3}}}}}),
              HasSubstr(R"("n" cannot be both 2 and 1)"));
}

TEST(Import, TrustsAnOutputShapeUnlessItIsStale) {
  EXPECT_EQ(Import("g (float[n] x) => (float[n] y) { y = Relu(x) }").outputs[0].shape,
            Shape{Dim::Symbol("n")});
  EXPECT_FALSE(Import("g (float[3] x) => (float[4] y) { y = Relu(x) }").outputs[0].shape);
  EXPECT_FALSE(Import("g (float[n] x) => (float[m] y) { y = Relu(x) }").outputs[0].shape);
  EXPECT_THAT(ErrorOf(SaveModel("g (float[3] x) => (int32[3] y) { y = Relu(x) }")),
              HasSubstr(R"(output "y": it is declared as i32, but computed as f32)"));
}

TEST(Import, AnOutputMayHaveAShapeThatOnlyTheDataTells) {
  const Graph graph = Import("g (float[3] x, int64[1] s) => (float[2] y) { y = Reshape(x, s) }");
  EXPECT_EQ(FailureOf(graph, {"float[3] {1,2,3}", "int64[1] {3}"}), std::nullopt);
}

TEST(Import, PathsOfOneRankShareTheirCode) {
  constexpr int kChoices = 12;
  std::string inputs = "float[1] y0", nodes;
  std::vector<Tensor> values = {ParseTensor("float[1] {5}")};
  for (int i = 0; i < kChoices; ++i) {
    inputs += std::format(", bool c{}", i);
    values.push_back(ParseTensor(i % 4 == 0 ? "bool {0}" : "bool {1}"));
    nodes += std::format(R"(y{1} = If(c{0}) <
        then_branch = t () => (a{0}) {{ a{0} = Unsqueeze(y{0}, zero) }},
        else_branch = e () => (b{0}) {{ b{0} = Neg(y{0}) }}>)",
                         i, i + 1);
  }
  const Graph graph = Import(
      std::format("g ({}) => (y) <int64[1] zero = {{0}}> {{ {} y = ReduceSum<keepdims=0>(y12) }}",
                  inputs, nodes));
  EXPECT_EQ(Evaluate(graph, values)[0].DoubleAt(0), -5);
}

TEST(Import, FoldsShapeArithmetic) {
  const Graph graph = Import(R"(
      g (float[n,s,6] x) => (y) <int64 one = {1}, int64[1] zero = {0}, int64[2] heads = {-1, 2}> {
        shape = Shape(x)
        length = Gather(shape, one)
        part = Unsqueeze(length, zero)
        target = Concat<axis=0>(zero, part, heads)
        y = Reshape(x, target)
      })");
  ASSERT_EQ(graph.body.nodes.size(), 1);
  EXPECT_EQ(ToString(graph.body.results[0]->type), "f32[n,s,3,2]");
}

TEST(Import, InlinesTheModelsOwnFunctions) {
  const Graph graph = Import(R"(
      g (float[1] x) => (float[1] y) { y = com.example.Twice(x) }
      <domain: "com.example", opset_import: ["": 17]> Twice (a) => (b) { b = Add(a, a) })");
  EXPECT_EQ(Evaluate(graph, {ParseTensor("float[1] {4}")})[0].DoubleAt(0), 8);
}

TEST(Import, ChecksAtRunTimeWhatItCannotProve) {
  const Graph gather = Import("g (float[2] x, int64[1] i) => (y) { y = Gather(x, i) }");
  EXPECT_EQ(FailureOf(gather, {"float[2] {1,2}", "int64[1] {-2}"}), std::nullopt);
  EXPECT_EQ(FailureOf(gather, {"float[2] {1,2}", "int64[1] {2}"}), Failure::kBadIndex);

  const Graph reshape = Import("g (float[2] x, int64[2] s) => (y) { y = Reshape(x, s) }");
  for (const std::string shape : {"{3,1}", "{-1,-1}", "{-2,-1}", "{2,0}", "{4294967298,1}"}) {
    EXPECT_EQ(FailureOf(reshape, {"float[2] {1,2}", "int64[2] " + shape}), Failure::kBadArgument)
        << shape;
  }
}

TEST(Import, AHalfPowerIsNotQuiteASquareRoot) {
  const Graph graph = Import("g (float[3] x) => (y) <float e = {0.5}> { y = Pow(x, e) }");
  const Tensor x = Tensor::FromDoubles(DType::kF32, {3}, {-0.0, -INFINITY, 9});
  EXPECT_EQ(Evaluate(graph, {x})[0], Tensor::FromDoubles(DType::kF32, {3}, {0, INFINITY, 3}));
}

TEST(Import, LoadsExternalDataFromTheModelsFolderOnly) {
  auto save = [](const std::string& location) {
    const fs::path path = SaveModel(R"(g () => (y) <uint8[2] w = ["location": ")" + location +
                                    R"(", "offset": "1"]> { y = Identity(w) })");
    std::ofstream(path.parent_path() / "w.bin") << "abc";
    std::ofstream(path.parent_path() / "short.bin") << "ab";
    std::ofstream(path.parent_path() / "../outside.bin") << "abc";
    fs::create_symlink("../outside.bin", path.parent_path() / "link.bin");
    return path;
  };
  EXPECT_EQ(Evaluate(ImportModel(save("w.bin")).graph, {})[0], ParseTensor("uint8[2] {98,99}"));
  EXPECT_THAT(ErrorOf(save("short.bin")), HasSubstr("is truncated"));
  EXPECT_THAT(ErrorOf(save("absent.bin")), HasSubstr(R"("absent.bin" is missing)"));
  EXPECT_THAT(ErrorOf(save("../outside.bin")), HasSubstr("outside the model's folder"));
  EXPECT_THAT(ErrorOf(save("link.bin")), HasSubstr("outside the model's folder"));
}

TEST(Import, FollowsTheLinksOfADownloadCache) {
  const fs::path blob =
      SaveModel(R"(g () => (y) <uint8[2] w = ["location": "w.bin"]> { y = Identity(w) })");
  std::ofstream(blob.parent_path() / "5e1f") << "ab";
  std::ofstream(blob.parent_path() / "../elsewhere") << "ab";
  auto snapshot = [&](const std::string& name, const fs::path& data) {
    const fs::path folder = blob.parent_path().parent_path() / name;
    fs::create_directory(folder);
    fs::create_symlink(blob, folder / "net.onnx");
    fs::create_symlink(blob.parent_path() / data, folder / "w.bin");
    return folder / "net.onnx";
  };
  EXPECT_EQ(Evaluate(ImportModel(snapshot("sound", "5e1f")).graph, {})[0],
            ParseTensor("uint8[2] {97,98}"));
  EXPECT_THAT(ErrorOf(snapshot("stray", "../elsewhere")), HasSubstr("outside the model's folder"));
}

TEST(Import, AConstantsDataMayBeBehindALink) {
  const fs::path path =
      SaveModel(R"(g () => (y) { y = Constant<value = uint8[2] w = ["location": "w.bin"]>() })");
  std::ofstream(path.parent_path() / "5e1f") << "ab";
  fs::create_symlink("5e1f", path.parent_path() / "w.bin");
  EXPECT_EQ(Evaluate(ImportModel(path).graph, {})[0], ParseTensor("uint8[2] {97,98}"));
}

TEST(Import, RefusesAnInitializerOfTheWrongSize) {
  EXPECT_THAT(ErrorOf(SaveModel("g () => (y) <float[3] w = {1}> { y = Relu(w) }")),
              HasSubstr(R"(initializer "w": it has 1 elements, but its shape needs 3)"));
}

}  // namespace
}  // namespace sylvite
