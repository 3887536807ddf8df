// Models in the forms in which they really come.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <onnx/onnx_pb.h>

#include <fstream>

#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "ir/verify.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

// The elements of all outputs.
std::vector<double> Compute(const fs::path& path, const std::vector<std::string>& inputs = {}) {
  const Graph graph = ImportModel(path).graph;
  Verify(graph);
  std::vector<Tensor> tensors;
  for (const std::string& input : inputs) tensors.push_back(ParseTensor(input));
  std::vector<double> elements;
  for (const Tensor& output : Evaluate(graph, tensors)) {
    for (int64_t i = 0; i < output.count(); ++i) elements.push_back(output.DoubleAt(i));
  }
  return elements;
}

std::string ErrorOf(const fs::path& path) {
  try {
    ImportModel(path);
  } catch (const UserError& error) {
    return error.what();
  }
  return "";
}

// For what the text form cannot say.
fs::path SaveEdited(const std::string& text, const std::function<void(onnx::GraphProto&)>& edit) {
  onnx::ModelProto model;
  EXPECT_TRUE(model.ParseFromString(SerializeModel(text)));
  edit(*model.mutable_graph());
  const fs::path path = SaveModel(text);
  std::ofstream(path, std::ios::binary) << model.SerializeAsString();
  return path;
}

std::string Function(const std::string& text, int opset = 17) {
  return std::format(R"( <domain: "com.example", opset_import: ["": {}, "com.example": 1]> {})",
                     opset, text);
}

TEST(LocalFunctions, ForwardAttributesAndTheirDefaultsThroughNestedCalls) {
  const fs::path path = SaveModel(
      R"(g (float x) => (p, q, r) {
           p = com.example.Outer<slope=8.0>(x)
           q = com.example.Outer(x)
           r = com.example.Bare(x)
         })" +
      Function("Outer <slope> (a) => (b) { b = com.example.Inner<k: float = @slope>(a) }") +
      Function("Inner <k: float = 2.0> (a) => (b) { b = LeakyRelu<alpha: float = @k>(a) }") +
      Function("Bare <k> (a) => (b) { b = HardSigmoid<beta=1.0, alpha: float = @k>(a) }"));
  EXPECT_THAT(Compute(path, {"float {-2.5}"}), ElementsAre(-20, -5, 0.5));
}

TEST(LocalFunctions, KeepTheirOwnOpsetAndNames) {
  const fs::path path = SaveModel(
      R"(g (float[1,2] t) => (y) { "F/t" = com.example.F(t)  y = com.example.F("F/t") })" +
      Function("F (y) => (z) { t = ReduceSum<axes=[1]>(y)  z = Add(t, y) }", 11));
  EXPECT_THAT(Compute(path, {"float[1,2] {1,2}"}), ElementsAre(13, 14));
}

TEST(LocalFunctions, MayOmitArgumentsAndReturnAnInput) {
  const fs::path path = SaveModel(
      "g (float x) => (y, z) { y, z = com.example.F(x) }" +
      Function("F (a, low) => (b, a, unused) { unused = Neg(a)  b = Clip(unused, low) }"));
  EXPECT_THAT(Compute(path, {"float {3}"}), ElementsAre(-3, 3));
}

TEST(LocalFunctions, WorkInAndAroundSubgraphs) {
  const fs::path path = SaveModel(
      "g (bool go, float x) => (y) { y = com.example.Pick<k=3.0>(go, x) }" + Function(R"(
        Pick <k> (c, a) => (b) {
          b = If<then_branch = t () => (r) { r = com.example.Scale<by: float = @k>(a) },
                 else_branch = e () => (r) { r = Neg(a) }>(c)
        })") +
      Function(
          "Scale <by> (a) => (r) { c = Constant<value_float: float = @by>()  r = Mul(a, c) }"));
  EXPECT_THAT(Compute(path, {"bool {1}", "float {2}"}), ElementsAre(6));
  EXPECT_THAT(Compute(path, {"bool {0}", "float {2}"}), ElementsAre(-2));
}

TEST(LocalFunctions, RefuseRecursionAndExtraArguments) {
  const std::string graph = "g (float x) => (y) { y = com.example.F(x, x) }";
  EXPECT_THAT(ErrorOf(SaveModel(graph + Function("F (a, b) => (c) { c = com.example.F(a, b) }"))),
              HasSubstr(R"(function "F" calls itself)"));
  EXPECT_THAT(ErrorOf(SaveModel(graph + Function("F (a) => (c) { c = Neg(a) }"))),
              HasSubstr("is called with 2 and 1"));
}

TEST(Models, MayBeText) {
  const fs::path path = SaveModel("g () => () {}").replace_extension(".onnxtxt");
  std::ofstream(path) << "\xEF\xBB\xBF<ir_version: 10, opset_import: [\"\": 17]>\r\n"
                         "# A comment.\r\ng (float[n] x) => (float[n] y) { y = Neg(x) }\r\n";
  EXPECT_THAT(Compute(path, {"float[2] {1,2}"}), ElementsAre(-1, -2));
  std::ofstream(path) << "<ir_version: 10>\ng (float[n] x) => (float[n] y) {\n y = Neg(x }";
  EXPECT_THAT(ErrorOf(path), HasSubstr("line: 3"));
  std::ofstream(path) << "<ir_version: 99999999999999999999999>";
  EXPECT_THAT(ErrorOf(path), HasSubstr("text form"));
  std::ofstream(path) << "g (float[n] x) => (float[n] y) { y = Neg(x) }";
  EXPECT_THAT(ErrorOf(path), HasSubstr("ir_version"));
}

TEST(Models, MayKeepDataInSeveralFilesAndPast4GiB) {
  const fs::path path = SaveModel(R"(
      g () => (y) <uint8[1] a = ["location": "big.bin", "offset": "5000000000", "length": "1"],
                   uint8[1] b = ["location": "big.bin"], uint8[1] c = ["location": "in/c d.bin"]> {
        y = Concat<axis=0>(a, b, c)
      })");
  fs::create_directory(path.parent_path() / "in");
  std::ofstream(path.parent_path() / "in/c d.bin") << 'c';
  (std::ofstream(path.parent_path() / "big.bin") << 'b').seekp(5'000'000'000) << 'a';
  EXPECT_THAT(Compute(path), ElementsAre('a', 'b', 'c'));
  fs::remove(path.parent_path() / "big.bin");
}

TEST(Models, MayListInitializersAsInputs) {
  EXPECT_THAT(Compute(SaveModel("g (float w, float x) => (y) <float w = {5}> { y = Sub(w, x) }"),
                      {"float {1}"}),
              ElementsAre(4));
}

// A 2x2 matrix with one 7.
void MakeSparse(onnx::SparseTensorProto& sparse, const std::vector<int64_t>& index) {
  sparse.add_dims(2);
  sparse.add_dims(2);
  onnx::TensorProto& values = *sparse.mutable_values();
  values.set_name("w");
  values.set_data_type(onnx::TensorProto::FLOAT);
  values.add_dims(1);
  values.add_float_data(7);
  onnx::TensorProto& indices = *sparse.mutable_indices();
  indices.set_data_type(onnx::TensorProto::INT64);
  indices.add_dims(1);
  if (index.size() > 1) indices.add_dims(std::ssize(index));
  for (const int64_t each : index) indices.add_int64_data(each);
}

TEST(Models, MayHoldSparseTensors) {
  auto initializer = [](const std::vector<int64_t>& index) {
    return SaveEdited("g () => (y) { y = Identity(w) }", [&](onnx::GraphProto& graph) {
      MakeSparse(*graph.add_sparse_initializer(), index);
    });
  };
  EXPECT_THAT(Compute(initializer({1})), ElementsAre(0, 7, 0, 0));
  EXPECT_THAT(Compute(initializer({1, 0})), ElementsAre(0, 0, 7, 0));
  EXPECT_THAT(ErrorOf(initializer({0, 2})), HasSubstr("sparse index 2 is out of range"));

  const fs::path constant =
      SaveEdited("g () => (y) { y = Constant() }", [](onnx::GraphProto& graph) {
        onnx::AttributeProto& attribute = *graph.mutable_node(0)->add_attribute();
        attribute.set_name("sparse_value");
        attribute.set_type(onnx::AttributeProto::SPARSE_TENSOR);
        MakeSparse(*attribute.mutable_sparse_tensor(), {3});
      });
  EXPECT_THAT(Compute(constant), ElementsAre(0, 0, 0, 7));
}

TEST(Models, SparseTensorsMustBeSound) {
  const auto error_of = [](const std::function<void(onnx::SparseTensorProto&)>& spoil) {
    return ErrorOf(SaveEdited("g () => (y) { y = Identity(w) }", [&](onnx::GraphProto& graph) {
      MakeSparse(*graph.add_sparse_initializer(), {1});
      spoil(*graph.mutable_sparse_initializer(0));
    }));
  };
  EXPECT_THAT(error_of([](auto& sparse) { *sparse.mutable_indices() = sparse.values(); }),
              HasSubstr("its sparse indices are not i64"));
  EXPECT_THAT(error_of([](auto& sparse) {
                sparse.mutable_values()->set_data_type(onnx::TensorProto::STRING);
                sparse.mutable_values()->clear_float_data();
                sparse.mutable_values()->add_string_data("a");
              }),
              HasSubstr("sparse strings are not supported"));
  EXPECT_THAT(error_of([](auto& sparse) { sparse.set_dims(0, 1 << 29); }),
              HasSubstr("made dense it would take more than 1024 MiB"));
}

TEST(Models, MayHaveStaleAnnotations) {
  EXPECT_THAT(Compute(SaveModel("g (float[n] x) => (float[1,9] y) <int64[7,7] t> "
                                "{ t = Neg(x)  y = Add(t, t) }"),
                      {"float[2] {1,2}"}),
              ElementsAre(-2, -4));
}

TEST(Models, MayHaveAnyBytesInNames) {
  const std::string name("*/ \"\\\n\0\xff{}%s", 12);
  const fs::path path =
      SaveEdited("g (float[n] x) => (y) { y = Neg(x) }", [&](onnx::GraphProto& graph) {
        graph.mutable_input(0)->set_name(name);
        graph.mutable_node(0)->set_input(0, name);
        graph.mutable_node(0)->set_name(name);
      });
  EXPECT_THAT(Compute(path, {"float[1] {1}"}), ElementsAre(-1));
  EXPECT_EQ(ImportModel(path).graph.inputs[0].name, name);
}

}  // namespace
}  // namespace sylvite
