#include "frontend/file/tensor_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <onnx/onnx_pb.h>
// This one needs the macros of the one above.
#include <onnx/onnx-data.pb.h>

#include "frontend/file/string_tensor.h"
#include "support/error.h"

namespace sylvite {
namespace {

auto Says(const std::string& words) {
  return testing::ThrowsMessage<UserError>(testing::HasSubstr(words));
}

auto Decoding(const auto& proto, const Container& container) {
  return [=, bytes = proto.SerializeAsString()] { DecodeValueProto(bytes, container, "value.pb"); };
}

onnx::MapProto MapOfOnes(const std::vector<int64_t>& keys) {
  onnx::MapProto map;
  map.set_key_type(onnx::TensorProto::INT64);
  for (const int64_t key : keys) {
    map.add_keys(key);
    onnx::TensorProto& value = *map.mutable_values()->add_tensor_values();
    value.set_data_type(onnx::TensorProto::FLOAT);
    value.add_float_data(1);
  }
  return map;
}

TEST(TensorFile, RefusesAMapWithoutAScalarForEachKey) {
  onnx::MapProto map = MapOfOnes({4, 5});
  onnx::TensorProto& second = *map.mutable_values()->mutable_tensor_values(1);
  second.add_dims(2);
  second.add_float_data(2);
  EXPECT_THAT(Decoding(map, {.is_map = true}), Says("a map's values must be scalars of one type"));
  map.add_keys(6);
  EXPECT_THAT(Decoding(map, {.is_map = true}), Says("a map has 3 keys, but 2 values"));
  EXPECT_THAT(Decoding(onnx::MapProto(), {.is_map = true}), Says("this is not an ONNX MapProto"));
}

TEST(TensorFile, RefusesScoresOfOtherLabels) {
  onnx::SequenceProto maps;
  maps.set_elem_type(onnx::SequenceProto::MAP);
  *maps.add_map_values() = MapOfOnes({4, 5});
  EXPECT_THAT(Decoding(maps, {.labels = Tensor::FromInts(DType::kI64, {2}, {4, 6})}),
              Says("a map's keys are not the model's labels"));
  EXPECT_THAT(Decoding(maps, {.is_sequence = true}), Says("the sequence must hold tensors"));
}

TEST(TensorFile, RefusesAnOptionalOfAnotherKind) {
  onnx::OptionalProto optional;
  optional.set_elem_type(onnx::OptionalProto::SEQUENCE);
  optional.mutable_sequence_value()->set_elem_type(onnx::SequenceProto::TENSOR);
  EXPECT_THAT(Decoding(optional, {.is_optional = true}), Says("the optional must hold a tensor"));
}

TEST(TensorFile, RefusesWhatAFileCannotHold) {
  EXPECT_THAT([] { EncodeTensorProto({"y", Tensor(DType::kU16, {1 << 30})}); },
              Says(R"("y" is too large for a .pb file, which holds 2 GiB)"));
}

TEST(StringTensor, RefusesAZeroByte) {
  EXPECT_THAT([] { MakeStrings({std::string(1, '\0')}); }, Says("holds a zero byte"));
}

TEST(StringTensor, RefusesTooMuchText) {
  std::vector<std::string> strings(50'000);
  strings[0].resize(50'000, 'a');
  EXPECT_THAT([&] { StringsToText(MakeStrings(strings)); },
              Says("50000 strings of up to 50000 bytes are over the limit"));
}

}  // namespace
}  // namespace sylvite
