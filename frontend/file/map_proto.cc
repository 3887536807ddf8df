#include "frontend/file/map_proto.h"

#include <onnx/onnx_pb.h>
// This one needs the macros of the one above.
#include <onnx/onnx-data.pb.h>

#include <algorithm>
#include <map>

#include "frontend/file/string_tensor.h"
#include "frontend/file/tensor_proto.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

Tensor KeysOf(const onnx::MapProto& map) {
  if (map.key_type() == onnx::TensorProto::STRING) {
    return MakeStrings(
        std::vector<std::string>(map.string_keys().begin(), map.string_keys().end()));
  }
  return Tensor::FromInts(DType::kI64, {map.keys_size()}, {map.keys().begin(), map.keys().end()});
}

Tensor ValuesOf(const onnx::MapProto& map, int64_t count, const fs::path& source) {
  if (map.values().tensor_values_size() != count) {
    throw UserError("a map has {} keys, but {} values", count, map.values().tensor_values_size());
  }
  Tensor values;
  for (int i = 0; i < count; ++i) {
    const Tensor value = ToTensor(map.values().tensor_values(i), source);
    if (i == 0) values = Tensor(value.dtype(), {count});
    if (value.count() != 1 || value.dtype() != values.dtype()) {
      throw UserError("a map's values must be scalars of one type");
    }
    std::ranges::copy(value.bytes(), values.mutable_bytes().begin() + i * ByteSize(value.dtype()));
  }
  return values;
}

}  // namespace

NamedValue DecodeMap(std::string_view bytes, const fs::path& source) {
  onnx::MapProto map;
  if (!map.ParseFromString(bytes) || !map.has_key_type() || !map.unknown_fields().empty()) {
    throw UserError("this is not an ONNX MapProto, or it is truncated");
  }
  const Tensor keys = KeysOf(map);
  return {map.name(), {keys, ValuesOf(map, keys.count(), source)}};
}

std::optional<NamedValue> DecodeScores(std::string_view bytes, const Tensor& labels,
                                       const fs::path& source) {
  onnx::SequenceProto maps;
  if (!maps.ParseFromString(bytes) || !maps.unknown_fields().empty() || !maps.has_elem_type() ||
      !maps.tensor_values().empty()) {
    return std::nullopt;
  }
  std::vector<double> scores;
  for (const onnx::MapProto& map : maps.map_values()) {
    const Tensor keys = KeysOf(map);
    const Tensor values = ValuesOf(map, keys.count(), source);
    std::map<int64_t, double> by_key;
    for (int64_t i = 0; i < keys.count(); ++i) by_key[keys.IntAt(i)] = values.DoubleAt(i);
    for (int64_t i = 0; i < labels.count(); ++i) {
      if (keys.type() != labels.type() || !by_key.contains(labels.IntAt(i))) {
        throw UserError("a map's keys are not the model's labels");
      }
      scores.push_back(by_key[labels.IntAt(i)]);
    }
  }
  return NamedValue{
      maps.name(),
      {Tensor::FromDoubles(DType::kF32, {maps.map_values_size(), labels.count()}, scores)}};
}

onnx::SequenceProto ScoresToMaps(const Tensor& matrix, const Tensor& labels) {
  const bool has_strings = labels.dtype() == DType::kString;
  onnx::SequenceProto maps;
  maps.set_elem_type(onnx::SequenceProto::MAP);
  for (int64_t row = 0; row < matrix.extents()[0]; ++row) {
    onnx::MapProto& map = *maps.add_map_values();
    map.set_key_type(has_strings ? onnx::TensorProto::STRING : onnx::TensorProto::INT64);
    map.mutable_values()->set_elem_type(onnx::SequenceProto::TENSOR);
    for (int64_t i = 0; i < labels.count(); ++i) {
      has_strings ? map.add_string_keys(StringAt(labels, i)) : map.add_keys(labels.IntAt(i));
      onnx::TensorProto& value = *map.mutable_values()->add_tensor_values();
      value.set_data_type(onnx::TensorProto::FLOAT);
      value.add_float_data(matrix.data<float>()[row * labels.count() + i]);
    }
  }
  return maps;
}

}  // namespace sylvite
