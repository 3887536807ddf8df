#include "frontend/file/tensor_proto.h"

#include <onnx/onnx_pb.h>
// This one needs the macros of the one above.
#include <onnx/onnx-data.pb.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>

#include "frontend/faults.h"
#include "frontend/file/element_type.h"
#include "frontend/file/foreign_file.h"
#include "frontend/file/map_proto.h"
#include "frontend/file/string_tensor.h"
#include "frontend/file/tensor_file.h"
#include "frontend/limits.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;
using onnx::TensorProto;

constexpr std::pair<TensorProto::DataType, DType> kElementTypes[] = {
    {TensorProto::BOOL, DType::kBool},
    {TensorProto::INT8, DType::kI8},
    {TensorProto::INT16, DType::kI16},
    {TensorProto::INT32, DType::kI32},
    {TensorProto::INT64, DType::kI64},
    {TensorProto::UINT8, DType::kU8},
    {TensorProto::UINT16, DType::kU16},
    {TensorProto::UINT32, DType::kU32},
    {TensorProto::UINT64, DType::kU64},
    {TensorProto::FLOAT16, DType::kF16},
    {TensorProto::BFLOAT16, DType::kBF16},
    {TensorProto::FLOAT, DType::kF32},
    {TensorProto::DOUBLE, DType::kF64},
    {TensorProto::STRING, DType::kString},
    {TensorProto::FLOAT8E4M3FN, DType::kF8E4M3FN},
    {TensorProto::FLOAT8E4M3FNUZ, DType::kF8E4M3FNUZ},
    {TensorProto::FLOAT8E5M2, DType::kF8E5M2},
    {TensorProto::FLOAT8E5M2FNUZ, DType::kF8E5M2FNUZ},
    {TensorProto::UINT4, DType::kU4},
    {TensorProto::INT4, DType::kI4},
    {TensorProto::FLOAT4E2M1, DType::kF4E2M1},
    {TensorProto::FLOAT8E8M0, DType::kF8E8M0},
    {TensorProto::UINT2, DType::kU2},
    {TensorProto::INT2, DType::kI2},
    {TensorProto::FLOAT6E2M3, DType::kF6E2M3},
    {TensorProto::FLOAT6E3M2, DType::kF6E3M2},
};

// Found before anything is allocated, so that a damaged shape costs no memory.
int64_t CountElements(const std::vector<int64_t>& extents) {
  int64_t nonzero = 1;
  for (int64_t extent : extents) {
    if (extent < 0 || extent > kMaxDim || (nonzero *= std::max<int64_t>(extent, 1)) > kMaxDim) {
      throw UserError("shape {} is negative or has more than {} elements",
                      ToString(ToShape(extents)), kMaxDim);
    }
  }
  return std::ranges::count(extents, 0) > 0 ? 0 : nonzero;
}

void RequireSize(uint64_t found, uint64_t needed, std::string_view unit) {
  if (found != needed) throw UserError("it has {} {}, but its shape needs {}", found, unit, needed);
}

// A field may be wider than the element, which is then its low bytes.
template <typename Field>
Tensor FromField(const Field& field, DType dtype, const std::vector<int64_t>& extents) {
  RequireSize(field.size(), CountElements(extents), "elements");
  Tensor tensor(dtype, extents);
  const size_t size = ByteSize(dtype);
  for (int i = 0; i < field.size(); ++i) {
    std::memcpy(&tensor.mutable_bytes()[i * size], field.data() + i, size);
  }
  return tensor;
}

uint64_t ParseByteCount(const std::string& key, const std::string& text) {
  uint64_t value = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw UserError("its external data has the {} {}, which is not a size", key, Quote(text));
  }
  return value;
}

bool LiesIn(const fs::path& folder, const fs::path& path) {
  return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

// Links are followed first, so that none leads out of the folder. But a download cache links both a
// model and its data into another, so the folder where `source` really lies counts too.
fs::path FindBeside(const fs::path& source, const std::string& location) {
  std::error_code error;
  const fs::path real_folder = fs::canonical(source, error).parent_path();
  const fs::path folder =
      fs::canonical(source.has_parent_path() ? source.parent_path() : ".", error);
  const fs::path path = fs::weakly_canonical(folder / location, error);
  if (!error && !LiesIn(folder, path) && !LiesIn(real_folder, path)) {
    throw UserError("its external data {} lies outside the model's folder; copy it there",
                    Quote(location));
  }
  if (!fs::is_regular_file(path, error)) {
    throw UserError("its external data file {} is missing from the model's folder",
                    Quote(location));
  }
  return path;
}

Tensor FromExternalData(const TensorProto& proto, DType dtype, const std::vector<int64_t>& extents,
                        const fs::path& source) {
  const uint64_t bytes = CountElements(extents) * ByteSize(dtype);
  std::string location;
  uint64_t offset = 0;
  for (const auto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = ParseByteCount(entry.key(), entry.value());
    if (entry.key() == "length") {
      RequireSize(ParseByteCount(entry.key(), entry.value()), bytes, "bytes");
    }
  }
  const fs::path path = FindBeside(source, location);
  std::ifstream file(path, std::ios::binary);
  std::string start(kTellingBytes, '\0');
  start.resize(file.readsome(start.data(), kTellingBytes));
  if (const auto placeholder = DescribePlaceholder(start)) {
    throw UserError("its external data file {} is {}", Quote(location), *placeholder);
  }
  const uint64_t size = fs::file_size(path);
  if (offset > size || bytes > size - offset) {
    throw UserError("its external data file {} is truncated", Quote(location));
  }
  Tensor tensor(dtype, extents);
  if (!file.seekg(offset).read(tensor.mutable_data<char>(), bytes)) {
    throw UserError("its external data file {} cannot be read", Quote(location));
  }
  return tensor;
}

Tensor ReadElements(const TensorProto& proto, DType dtype, const std::vector<int64_t>& extents,
                    const fs::path& source) {
  if (proto.data_location() == TensorProto::EXTERNAL) {
    return FromExternalData(proto, dtype, extents, source);
  }
  if (proto.has_raw_data()) {
    RequireSize(proto.raw_data().size(), CountElements(extents) * ByteSize(dtype), "bytes");
    Tensor tensor(dtype, extents);
    std::ranges::copy(proto.raw_data(), tensor.mutable_data<char>());
    return tensor;
  }
  switch (dtype) {
    case DType::kF32:
      return FromField(proto.float_data(), dtype, extents);
    case DType::kF64:
      return FromField(proto.double_data(), dtype, extents);
    case DType::kI64:
      return FromField(proto.int64_data(), dtype, extents);
    case DType::kU32:
    case DType::kU64:
      return FromField(proto.uint64_data(), dtype, extents);
    default:
      return FromField(proto.int32_data(), dtype, extents);
  }
}

// A file packs elements of under 8 bits into bytes, from the low bits up.
int64_t PackedBytes(DType dtype, int64_t count) { return (count * BitWidth(dtype) + 7) / 8; }

Tensor Pack(const Tensor& tensor) {
  const int width = BitWidth(tensor.dtype());
  Tensor packed(DType::kU8, {PackedBytes(tensor.dtype(), tensor.count())});
  for (int64_t i = 0, count = tensor.count(); i < count; ++i) {
    const int code = tensor.data<uint8_t>()[i] & ((1 << width) - 1);
    uint8_t* first = packed.mutable_data<uint8_t>() + i * width / 8;
    const int shift = static_cast<int>(i * width % 8);
    first[0] |= code << shift;
    if (shift + width > 8) first[1] |= code >> (8 - shift);
  }
  return packed;
}

Tensor Unpack(const Tensor& packed, DType dtype, const std::vector<int64_t>& extents) {
  const int width = BitWidth(dtype);
  Tensor tensor(dtype, extents);
  for (int64_t i = 0, count = tensor.count(); i < count; ++i) {
    const uint8_t* first = packed.data<uint8_t>() + i * width / 8;
    const int shift = static_cast<int>(i * width % 8);
    const int bits = shift + width > 8 ? first[0] | first[1] << 8 : first[0];
    tensor.mutable_data<uint8_t>()[i] = (bits >> shift) & ((1 << width) - 1);
  }
  return tensor;
}

// Protobuf reads one message as another without complaint, but sets aside what does not fit.
template <typename Proto>
Proto ParseContainer(std::string_view bytes, std::string_view kind) {
  Proto proto;
  if (!proto.ParseFromString(bytes) || !proto.has_elem_type() || !proto.unknown_fields().empty()) {
    throw UserError("this is not an ONNX {}, or it is truncated", kind);
  }
  return proto;
}

std::vector<Tensor> ToTensors(const onnx::SequenceProto& proto, const fs::path& source) {
  if (!proto.sparse_tensor_values().empty() || !proto.sequence_values().empty() ||
      !proto.map_values().empty() || !proto.optional_values().empty()) {
    throw UserError("the sequence must hold tensors");
  }
  std::vector<Tensor> tensors;
  for (const TensorProto& each : proto.tensor_values()) tensors.push_back(ToTensor(each, source));
  return tensors;
}

TensorProto ToProto(const Tensor& tensor) {
  TensorProto proto;
  for (int64_t extent : tensor.extents()) proto.add_dims(extent);
  for (auto [code, dtype] : kElementTypes) {
    if (dtype == tensor.dtype()) proto.set_data_type(code);
  }
  if (tensor.dtype() == DType::kString) {
    for (const std::string& string : StringsOf(tensor)) proto.add_string_data(string);
    return proto;
  }
  const Tensor stored = BitWidth(tensor.dtype()) < 8 ? Pack(tensor) : tensor;
  proto.set_raw_data(std::string_view(stored.data<char>(), stored.bytes().size()));
  return proto;
}

onnx::SequenceProto ToProto(const std::vector<Tensor>& tensors) {
  onnx::SequenceProto proto;
  proto.set_elem_type(onnx::SequenceProto::TENSOR);
  for (const Tensor& tensor : tensors) *proto.add_tensor_values() = ToProto(tensor);
  return proto;
}

std::string Serialize(auto&& proto, const std::string& name) {
  proto.set_name(name);
  std::string bytes;
  if (!proto.SerializeToString(&bytes)) {
    throw UserError("{} is too large for a .pb file, which holds 2 GiB", Quote(name));
  }
  return bytes;
}

}  // namespace

std::optional<DType> FindOnnxType(int64_t code) {
  for (auto [known, dtype] : kElementTypes) {
    if (known == code) return dtype;
  }
  return std::nullopt;
}

DType FromOnnxType(int64_t code) {
  if (auto dtype = FindOnnxType(code)) return *dtype;
  if (code <= 0 || code > TensorProto::DataType_MAX) {
    throw UserError("{} is not an ONNX element type", code);
  }
  throw Unsupported("element type {} is not supported yet",
                    TensorProto::DataType_Name(static_cast<int>(code)));
}

DType FromOnnxType(const std::string& name) {
  TensorProto::DataType code;
  if (!TensorProto::DataType_Parse(name, &code)) {
    throw UserError("{} is not an ONNX element type", Quote(name));
  }
  return FromOnnxType(code);
}

Tensor ToTensor(const TensorProto& proto, const fs::path& source) {
  const DType dtype = FromOnnxType(proto.data_type());
  const std::vector<int64_t> extents(proto.dims().begin(), proto.dims().end());
  if (dtype == DType::kString) {
    RequireSize(proto.string_data().size(), CountElements(extents), "strings");
    return MakeStrings(extents, {proto.string_data().begin(), proto.string_data().end()});
  }
  // In a list of numbers, 6-bit elements are not packed.
  const bool is_listed = BitWidth(dtype) == 6 && !proto.int32_data().empty();
  if (BitWidth(dtype) >= 8 || is_listed) return ReadElements(proto, dtype, extents, source);
  const int64_t bytes = PackedBytes(dtype, CountElements(extents));
  return Unpack(ReadElements(proto, DType::kU8, {bytes}, source), dtype, extents);
}

Tensor ToTensor(const onnx::SparseTensorProto& proto, const fs::path& source) {
  const Tensor values = ToTensor(proto.values(), source);
  const Tensor indices = ToTensor(proto.indices(), source);
  const std::vector<int64_t> extents(proto.dims().begin(), proto.dims().end());
  const int64_t count = CountElements(extents);
  // An index is either one flat position or a coordinate for each axis.
  const std::vector<int64_t> limits =
      indices.extents().size() == 1 ? std::vector<int64_t>{count} : extents;
  if (indices.dtype() != DType::kI64) throw UserError("its sparse indices are not i64");
  RequireSize(indices.count(), values.count() * limits.size(), "sparse indices");
  if (values.dtype() == DType::kString) throw Unsupported("sparse strings are not supported");
  if (count * ByteSize(values.dtype()) > kMostDenseBytes) {
    throw Unsupported("made dense it would take more than {} MiB, which is the limit",
                      kMostDenseBytes >> 20);
  }

  Tensor dense(values.dtype(), extents);
  const size_t size = ByteSize(values.dtype());
  for (int64_t i = 0, next = 0; i < values.count(); ++i) {
    int64_t position = 0;
    for (int64_t limit : limits) {
      const int64_t index = indices.IntAt(next++);
      if (index < 0 || index >= limit) throw UserError("sparse index {} is out of range", index);
      position = position * limit + index;
    }
    std::memcpy(&dense.mutable_bytes()[position * size], &values.bytes()[i * size], size);
  }
  return dense;
}

NamedTensor DecodeTensorProto(std::string_view bytes, const fs::path& source) {
  TensorProto proto;
  if (!proto.ParseFromString(bytes) || !proto.has_data_type()) {
    throw UserError("this is not an ONNX TensorProto, or it is truncated");
  }
  return {proto.name(), ToTensor(proto, source)};
}

std::string EncodeTensorProto(const NamedTensor& named) {
  TensorProto proto = ToProto(named.tensor);
  return Serialize(proto, named.name);
}

NamedValue DecodeValueProto(std::string_view bytes, Container container, const fs::path& source) {
  if (container.is_map) return DecodeMap(bytes, source);
  if (container.labels) {
    if (std::optional<NamedValue> scores = DecodeScores(bytes, *container.labels, source)) {
      return *std::move(scores);
    }
  }
  if (container.is_optional) {
    const auto proto = ParseContainer<onnx::OptionalProto>(bytes, "OptionalProto");
    const bool is_sequence = proto.has_sequence_value();
    if (proto.has_sparse_tensor_value() || proto.has_map_value() || proto.has_optional_value() ||
        (container.is_sequence ? proto.has_tensor_value() : is_sequence)) {
      throw UserError("the optional must hold a {}", container.is_sequence ? "sequence" : "tensor");
    }
    if (is_sequence) return {proto.name(), ToTensors(proto.sequence_value(), source)};
    if (proto.has_tensor_value()) return {proto.name(), {ToTensor(proto.tensor_value(), source)}};
    return {.name = proto.name(), .present = false};
  }
  if (container.is_sequence) {
    const auto proto = ParseContainer<onnx::SequenceProto>(bytes, "SequenceProto");
    return {proto.name(), ToTensors(proto, source)};
  }
  const NamedTensor named = DecodeTensorProto(bytes, source);
  return {named.name, {named.tensor}};
}

std::string EncodeValueProto(const NamedValue& value, Container container) {
  if (container.labels) {
    return Serialize(ScoresToMaps(value.tensors[0], *container.labels), value.name);
  }
  if (!container.is_optional) {
    if (!container.is_sequence) return EncodeTensorProto({value.name, value.tensors[0]});
    onnx::SequenceProto sequence = ToProto(value.tensors);
    return Serialize(sequence, value.name);
  }
  onnx::OptionalProto optional;
  optional.set_elem_type(container.is_sequence ? onnx::OptionalProto::SEQUENCE
                                               : onnx::OptionalProto::TENSOR);
  if (value.present && container.is_sequence) {
    *optional.mutable_sequence_value() = ToProto(value.tensors);
  } else if (value.present) {
    *optional.mutable_tensor_value() = ToProto(value.tensors[0]);
  }
  return Serialize(optional, value.name);
}

}  // namespace sylvite
