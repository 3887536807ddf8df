// Operators that look keys up, and those that take or give maps.

#include <algorithm>
#include <numeric>

#include "frontend/file/string_tensor.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/ml/attributes.h"
#include "frontend/ops/ml/importers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/text/strings.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

// The value of a key that is not listed.
Tensor ReadDefault(NodeContext& node, DType dtype) {
  const auto text = node.Get<std::string>("default_string");
  const auto integer = node.Get<int64_t>("default_int64");
  const double real = node.Find<float>("default_float").value_or(0);
  if (const std::optional<Tensor> tensor = node.Find<Tensor>("default_tensor")) {
    if (tensor->dtype() != dtype || tensor->count() != 1) {
      throw UserError("default_tensor is {}, but must be one {}", ToString(tensor->type()),
                      ToString(dtype));
    }
    return *tensor;
  }
  if (dtype == DType::kString) return MakeStrings({text});
  return IsFloat(dtype) ? Tensor::FromDoubles(dtype, {}, {real})
                        : Tensor::FromInts(dtype, {}, {integer});
}

Values Translate(NodeContext& node, const Tensor& keys, const Tensor& values) {
  Builder& b = node.builder();
  RequireLength("the list of values", values.count(), keys.count());
  Tensor answers(values.dtype(), {values.count() + 1});
  const Tensor otherwise = ReadDefault(node, values.dtype());
  std::ranges::copy(otherwise.bytes(),
                    std::ranges::copy(values.bytes(), answers.mutable_bytes().begin()).out);
  const OnnxValue known = LiteralValue(b, answers);
  return node.SetOutputs(
      {WithTableOf(known, Take(b, known.tensor(), 0, LookUp(b, node.values()[0], keys)))});
}

// In the direction that the input's type asks for.
Values TranslateEitherWay(NodeContext& node, const Tensor& strings, const Ints& numbers) {
  const Tensor integers = Tensor::FromInts(DType::kI64, {std::ssize(numbers)}, numbers);
  return node.input(0)->dtype() == DType::kString ? Translate(node, strings, integers)
                                                  : Translate(node, integers, strings);
}

// At most one part of a map has strings.
OnnxValue PartOfMap(const OnnxValue& map, size_t index) {
  const Value* part = map.parts[index];
  return part->dtype() == DType::kString ? WithTableOf(map, part) : OnnxValue::OfTensor(part);
}
OnnxValue ValuesOfMap(const OnnxValue& map) { return PartOfMap(map, 0); }
OnnxValue KeysOfMap(const OnnxValue& map) { return PartOfMap(map, 1); }

// A row of zeros or empty strings, with each value at its position if the row has that.
OnnxValue Spread(Builder& b, const OnnxValue& values, const Value* positions, int64_t length) {
  const Type row = {values.dtype(), {1, length}};
  const Value* blank = b.BroadcastTo(b.Literal(Tensor(row.dtype, {})), row.shape);
  const Routine scatter{
      "SylviteScatter", {length, ByteSize(row.dtype), positions->shape()[0]}, {row}};
  return WithTableOf(values, b.Emit(scatter, {blank, positions, values.tensor()}));
}

}  // namespace

Values ImportCategoryMapper(NodeContext& node) {
  return TranslateEitherWay(node, OneListOf(node, {"cats_strings"}), IntsOf(node, "cats_int64s"));
}

Values ImportLabelEncoder(NodeContext& node) {
  if (node.opset() < 2) {
    const Tensor classes = OneListOf(node, {"classes_strings"});
    Ints numbers(classes.count());
    std::iota(numbers.begin(), numbers.end(), 0);
    return TranslateEitherWay(node, classes, numbers);
  }
  const Tensor keys =
      OneListOf(node, {"keys_strings", "keys_int64s", "keys_floats", "keys_tensor"});
  return Translate(
      node, keys,
      OneListOf(node, {"values_strings", "values_int64s", "values_floats", "values_tensor"}));
}

Values ImportOneHotEncoder(NodeContext& node) {
  Builder& b = node.builder();
  const Tensor categories = OneListOf(node, {"cats_strings", "cats_int64s"});
  OnnxValue x = node.values()[0];
  if (IsFloat(x.dtype())) x = ConvertValue(b, x, DType::kI64);
  const Value* positions = LookUp(b, x, categories);
  if (!node.Flag("zeros")) {
    RequireAll(b, (Formula(b, positions) < categories.count()).value(),
               "an element is of no known category");
  }
  const Formula column(b, b.Emit(Reshape{Join({positions->shape(), {1}})}, {positions}));
  return {Equal(column, Formula(b, b.Emit(Iota{categories.count()}, {}))).To(DType::kF32).value()};
}

Values ImportDictVectorizer(NodeContext& node) {
  Builder& b = node.builder();
  const OnnxValue& map = node.values()[0];
  const Tensor vocabulary = OneListOf(node, {"string_vocabulary", "int64_vocabulary"});
  const OnnxValue row =
      Spread(b, ValuesOfMap(map), LookUp(b, KeysOfMap(map), vocabulary), vocabulary.count());
  // A word that is listed twice has its value in the later place, and needs it in both.
  const Value* sources = LookUp(b, LiteralValue(b, vocabulary), vocabulary);
  return node.SetOutputs({WithTableOf(row, Take(b, row.tensor(), 1, sources))});
}

Values ImportCastMap(NodeContext& node) {
  Builder& b = node.builder();
  const Value* keys = KeysOfMap(node.values()[0]).tensor();
  if (keys->dtype() != DType::kI64) throw UserError("its keys must be i64");
  constexpr DType kTypes[] = {DType::kF32, DType::kString, DType::kI64};
  const DType to = kTypes[ChoiceOf(node, "cast_to", {"TO_FLOAT", "TO_STRING", "TO_INT64"})];
  const OnnxValue values = ConvertValue(b, ValuesOfMap(node.values()[0]), to);
  const auto length = node.Get<int64_t>("max_map");
  if (ChoiceOf(node, "map_form", {"DENSE", "SPARSE"}) == 1) {
    if (length < 1 || length > kMaxDim) throw UserError("max_map must lie in 1..{}", kMaxDim);
    return node.SetOutputs({Spread(b, values, keys, length)});
  }
  const Dim& count = keys->shape()[0];
  const Routine sort{"SylviteLeast64",
                     {count, 1, count, count},
                     {{DType::kI64, {1, count}}, {DType::kU64, {count, 4}}}};
  const Value* order = b.EmitAll(sort, {(Formula(b, keys) ^ INT64_MIN).As(DType::kU64).value()})[0];
  return node.SetOutputs({WithTableOf(values, Take(b, values.tensor(), 0, order))});
}

Values ImportZipMap(NodeContext& node) {
  Builder& b = node.builder();
  const Tensor labels = OneListOf(node, {"classlabels_strings", "classlabels_int64s"});
  const Value* scores = AsSamples(b, node.input(0));
  const std::string mismatch = std::format("it has {} labels, but {} scores in a row",
                                           labels.count(), ToString(scores->shape()[1]));
  OnnxValue maps = {.kind = {.is_sequence = true, .is_map = true},
                    .parts = {b.Conform(scores, {scores->shape()[0], labels.count()}, mismatch)}};
  if (labels.dtype() == DType::kString) {
    maps.labels = StringsOf(labels);
  } else {
    maps.labels = IntsOf(node, "classlabels_int64s");
  }
  return node.SetOutputs({maps});
}

}  // namespace sylvite
