#include "targets/library/header.h"

#include <cstdlib>
#include <format>

#include "gmock/gmock.h"
#include "runtime/sylvite.h"
#include "support/files.h"
#include "targets/library/c_names.h"

namespace sylvite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(CNames, FollowTheDocumentedRule) {
  EXPECT_THAT(CIdentifiers({"a.b", "a_b", "/a/b:", "X", "2nd", "", "int", "EOF", "int"}),
              ElementsAre("a_b_2", "a_b", "a_b_3", "X", "x2nd", "x", "int_", "EOF_", "int_2"));
  EXPECT_EQ(ModelIdentifier("../mobilenet-v2.1"), "mobilenet_v2_1");
  EXPECT_EQ(ModelIdentifier("sylvite"), "xsylvite");
}

// Each name is an input, its dimension and an output.
Signature SignatureWith(const std::vector<std::string>& names, const std::string& model) {
  Graph graph;
  for (const std::string& name : names) {
    const Shape shape = {Dim::Symbol(name), 2};
    graph.inputs.push_back({name, shape});
    graph.outputs.push_back({name, name.size() % 2 == 0 ? std::optional(shape) : std::nullopt});
    graph.body.results.push_back(graph.body.AddParameter({DType::kI32, shape}));
  }
  return MakeSignature(graph, model);
}

// The header must compile after common ones, with the layout that the entry function assumes.
void ExpectCompiles(const Signature& named, const char* gcc, const FieldSizes& sizes) {
  const Signature signature = LayOut(named, sizes);
  std::string program;
  for (const char* header : {"complex", "errno", "inttypes", "math", "signal", "stdio", "stdlib"}) {
    program += std::format("#include <{}.h>\n", header);
  }
  program += MakeHeader(signature, {});
  const auto expect = [&](const std::string& expression, int64_t value) {
    program += std::format("extern char holds[{} == {} ? 1 : -1];\n", expression, value);
  };
  if (signature.state) {
    expect(std::format("offsetof({}_inputs, state)", signature.name), signature.state->offset);
    expect(std::format("sizeof({}_state)", signature.name),
           Type{signature.state->dtype, *signature.state->shape}.bytes().offset());
  }
  const auto expect_offsets = [&](const auto& fields, const char* type) {
    for (const auto& field : fields) {
      const char* owner = type;
      if constexpr (requires { field.is_state; }) {
        if (field.is_state && field.identifier.empty()) continue;
        if (field.is_state) owner = "state";
      }
      expect(std::format("offsetof({}_{}, {})", signature.name, owner, field.identifier),
             field.offset);
    }
  };
  expect_offsets(signature.inputs, "inputs");
  expect_offsets(signature.dimensions, "inputs");
  expect_offsets(signature.outputs, "outputs");
  expect(std::format("sizeof({}_inputs)", signature.name), signature.inputs_bytes);
  expect(std::format("sizeof({}_outputs)", signature.name), signature.outputs_bytes);

  const TemporaryFolder folder;
  const std::string path = folder.Write("program", program);
  for (const char* dialect : {"c -std=c99", "c -std=gnu2x", "c++ -std=gnu++20"}) {
    const std::string command =
        std::format("{} -x {} -pedantic -Wall -Wextra -Werror -fsyntax-only -Iruntime '{}'", gcc,
                    dialect, path);
    EXPECT_EQ(std::system(command.c_str()), 0) << dialect << "\n" << program;
  }
}

void ExpectCompiles(const Signature& signature) {
  ExpectCompiles(signature, "gcc", {.pointer_bytes = 8, .tensor_bytes = 160, .int64_alignment = 8});
  ExpectCompiles(signature, "arm-linux-gnueabihf-gcc",
                 {.pointer_bytes = 4, .tensor_bytes = 152, .int64_alignment = 8});
}

TEST(Header, CompilesWhateverTheNames) {
  ExpectCompiles(SignatureWith({"int",
                                "class",
                                "restrict",
                                "errno",
                                "linux",
                                "stdin",
                                "NULL",
                                "I",
                                "M_PIl",
                                "PRId64",
                                "INT32_MAX",
                                "int32_t",
                                "int64_t",
                                "sylvite_tensor",
                                "__LINE__",
                                "_Bool",
                                "0",
                                "",
                                "a.b",
                                "a_b",
                                "a_b_2",
                                "*/ oops /*",
                                "line\n#error",
                                "ends\\",
                                "?\?/",
                                "größe",
                                "\xe2\x80\xae",
                                "{0}",
                                std::string("a\0b", 3),
                                std::string(5000, 'n'),
                                std::string(5001, 'n')},
                               "3 */ bad\nname"));
}

TEST(Header, CompilesWithSequencesAndState) {
  Graph graph;
  const auto add = [&](const std::string& name, const Type& type, Port::Role role, bool is_state) {
    graph.inputs.push_back({name, type.shape, role, is_state ? name : ""});
    graph.outputs.push_back({name, std::nullopt, role});
    graph.body.results.push_back(graph.body.AddParameter(type));
  };
  add("a", {DType::kU8, {3}}, Port::Role::kTensor, true);
  add("b", {DType::kF64, {}}, Port::Role::kTensor, true);
  add("c", {DType::kF16, {1, 3}}, Port::Role::kTensor, true);
  for (const char* name : {"state", "net_state", "sylvite_layout", "s_layout"}) {
    add(name, {DType::kF32, {1}}, Port::Role::kTensor, false);
  }
  add("s", {DType::kBool, {}}, Port::Role::kPresent, false);
  add("s", {DType::kF32, {4}}, Port::Role::kElements, false);
  add("s", {DType::kI64, {2, SYLVITE_LAYOUT_WORDS}}, Port::Role::kLayout, false);
  ExpectCompiles(MakeSignature(graph, "net"));
}

TEST(Header, CompilesWithStringsMapsAndLabels) {
  const Shape shape = {2, 4};
  Graph graph = {
      .inputs = {{"m", shape, Port::Role::kText}, {"m", shape}},
      .outputs = {{.name = "p", .labels = Ints{INT64_MIN, 3}},
                  {.name = "q", .labels = std::vector<std::string>{"\"*/\\\n?\?/", "é1"}}}};
  for (int i = 0; i < 2; ++i)
    graph.body.results.push_back(graph.body.AddParameter({DType::kU8, shape}));
  const Signature signature = MakeSignature(graph, "net");
  ExpectCompiles(signature);
  const std::string header = MakeHeader(signature, {});
  EXPECT_THAT(header, HasSubstr("const char* m_keys;"));
  EXPECT_THAT(header, HasSubstr(R"("\303\2511")"));
}

TEST(Header, CompilesWithNoPorts) { ExpectCompiles(SignatureWith({}, "empty")); }

TEST(Header, HasAWorstCaseOnlyIfThereIsOne) {
  const Signature signature = SignatureWith({"x"}, "net");
  EXPECT_THAT(MakeHeader(signature, {.worst_case = Demand{640, 64}}),
              HasSubstr("#define NET_WORKSPACE_BYTES(threads) (640 + 64 * (size_t)(threads))"));
  EXPECT_THAT(MakeHeader(signature, {}), testing::Not(HasSubstr("WORKSPACE_BYTES")));
}

}  // namespace
}  // namespace sylvite
