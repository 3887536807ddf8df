#include "frontend/file/model_file.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <onnx/defs/parser.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>

#include "frontend/file/foreign_file.h"
#include "frontend/limits.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

// Both parsers recurse. A subgraph takes three levels of messages, so this is far past its limit.
constexpr int kDeepestMessage = 2000;
constexpr char kIrVersionTag = 8;

void RequireShallow(std::string_view text) {
  int depth = 0;
  for (const char c : text) {
    depth = std::max(0, depth + int{c == '(' || c == '{'} - int{c == ')' || c == '}'});
    if (depth > kDeepestMessage / 4) throw UserError("its brackets nest too deep");
  }
}

void ParseText(std::istream& file, onnx::ModelProto& proto) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::string fault;
  try {
    RequireShallow(text);
    if (const auto status = onnx::OnnxParser::Parse(proto, text.c_str()); !status.IsOK()) {
      fault = status.ErrorMessage();
    } else if (proto.ir_version() < 1) {
      fault = R"(it must start as in <ir_version: 10, opset_import: ["": 21]>)";
    }
  } catch (const std::exception& error) {  // As for a number that is too large.
    fault = error.what();
  }
  std::ranges::replace(fault, '\n', ' ');
  if (!fault.empty()) throw UserError("this is not ONNX's text form: {}", Escape(fault));
}

bool ParseBinary(std::istream& file, onnx::ModelProto& proto) {
  google::protobuf::io::IstreamInputStream bytes(&file, /*block_size=*/1 << 20);
  google::protobuf::io::CodedInputStream stream(&bytes);
  stream.SetRecursionLimit(kDeepestMessage);
  return proto.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage() &&
         proto.has_graph() && proto.ir_version() >= 1;
}

[[noreturn]] void Refuse(std::string_view start, const onnx::ModelProto& partial) {
  if (const auto other = DescribeForeignModel(start)) {
    throw UserError("this is not an ONNX model: it is {}", *other);
  }
  if (start[0] != kIrVersionTag) throw UserError("this is not an ONNX model");
  RequireWithinLimits(partial.graph());
  throw UserError("this is not an ONNX model, or it is truncated or damaged");
}

void Count(const onnx::GraphProto& graph, int depth, int64_t& nodes) {
  if (depth > kDeepestSubgraph) {
    throw UserError("its subgraphs nest more than {} deep, which is the limit", kDeepestSubgraph);
  }
  if ((nodes += graph.node_size()) > kMostNodes) {
    throw UserError("it has more than {} nodes, which is the limit", kMostNodes);
  }
  for (const onnx::NodeProto& node : graph.node()) {
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      if (attribute.has_g()) Count(attribute.g(), depth + 1, nodes);
    }
  }
}

}  // namespace

void RequireWithinLimits(const onnx::GraphProto& graph) {
  int64_t nodes = 0;
  Count(graph, 0, nodes);
}

onnx::ModelProto ParseModelFile(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) throw UserError("this is a folder, not an ONNX file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw UserError("cannot open the file: {}", std::strerror(errno));
  if (file.peek() == EOF) throw UserError("the file is empty");
  // From the stream's buffer and back, since a pipe cannot seek.
  std::string start(kTellingBytes, '\0');
  start.resize(file.readsome(start.data(), kTellingBytes));
  for (size_t i = 0; i < start.size(); ++i) file.unget();

  if (const uintmax_t bytes = fs::file_size(path, error); !error && bytes > INT32_MAX) {
    if (DescribeForeignModel(start)) Refuse(start, {});
    throw UserError("an ONNX file holds at most 2 GiB; save the weights as external data");
  }
  onnx::ModelProto proto;
  if (const fs::path type = path.extension();
      type == ".onnxtxt" || type == ".onnxtext" || type == ".txt") {
    if (DescribePlaceholder(start)) Refuse(start, proto);
    ParseText(file, proto);
  } else if (!ParseBinary(file, proto)) {
    Refuse(start, proto);
  }
  if (proto.graph().output().empty()) throw UserError("the model has no outputs");
  return proto;
}

}  // namespace sylvite
