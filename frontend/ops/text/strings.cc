#include "frontend/ops/text/strings.h"

#include <bit>
#include <cmath>
#include <map>

#include "frontend/file/string_tensor.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "runtime/text_routines.h"
#include "support/error.h"

namespace sylvite {
namespace {

const Value* IntVector(Builder& b, const Ints& values) {
  return b.Literal(Tensor::FromInts(DType::kI64, {std::ssize(values)}, values));
}

// The distinct keys in order, and the last position of each followed by the number of keys.
template <typename Key>
std::pair<std::vector<Key>, Ints> SortKeys(const std::vector<Key>& keys) {
  std::map<Key, int64_t> positions;
  for (int64_t i = 0; i < std::ssize(keys); ++i) positions[keys[i]] = i;
  std::vector<Key> sorted;
  Ints answers;
  for (const auto& [key, position] : positions) {
    sorted.push_back(key);
    answers.push_back(position);
  }
  answers.push_back(std::ssize(keys));
  return {sorted, answers};
}

// Equal floats get one integer, as do all NaNs. Adding zero turns -0.0 into 0.0.
constexpr int64_t kNanKey = -1;

int64_t IntegerKey(const Tensor& keys, int64_t index) {
  if (!IsFloat(keys.dtype())) return keys.IntAt(index);
  const double key = keys.DoubleAt(index);
  return std::isnan(key) ? kNanKey : std::bit_cast<int64_t>(key + 0.0);
}

const Value* IntegerKeys(Builder& b, const Value* x) {
  if (!IsFloat(x->dtype())) return Convert(b, x, DType::kI64);
  const Formula wide(b, Convert(b, x, DType::kF64));
  return Select(Equal(wide, wide), Select(Equal(wide, 0.0), 0, wide.Bits()), kNanKey).value();
}

const Value* FormatNumbers(Builder& b, const Value* x) {
  const Dim count = x->type.count();
  auto text = [&](int64_t width) { return Type{DType::kU8, Join({x->shape(), {width}})}; };
  if (IsFloat(x->dtype())) {
    return b.Emit(Routine{"SylviteFormatFloats", {count}, {text(kFloatTextWidth)}},
                  {Convert(b, x, DType::kF64)});
  }
  const int64_t is_signed = x->dtype() != DType::kU64 ? 1 : 0;
  return b.Emit(Routine{"SylviteFormatIntegers", {count, is_signed}, {text(kIntegerTextWidth)}},
                {Convert(b, x, DType::kI64)});
}

const Value* ParseNumbers(Builder& b, const Value* text, DType to) {
  const Shape shape = StringShape(text);
  const Routine parse{"SylviteParseNumbers",
                      {StringCount(text), text->shape().back()},
                      {{DType::kF64, shape}, {DType::kI64, shape}, {DType::kBool, {}}}};
  const Values parsed = b.EmitAll(parse, {text});
  RequireTrue(b, parsed[2], "a string is not a number");
  return Convert(b, parsed[IsFloat(to) || to == DType::kBool ? 0 : 1], to);
}

}  // namespace

OnnxValue LiteralValue(Builder& b, const Tensor& tensor) {
  if (tensor.dtype() != DType::kString) return OnnxValue::OfTensor(b.Literal(tensor));
  std::vector<std::string> distinct = {""};
  std::map<std::string, int64_t> numbers = {{"", 0}};
  Tensor rows(DType::kString, tensor.extents());
  for (int64_t i = 0; i < tensor.count(); ++i) {
    const auto [entry, is_new] = numbers.emplace(StringAt(tensor, i), std::ssize(distinct));
    if (is_new) distinct.push_back(entry->first);
    rows.mutable_data<int64_t>()[i] = entry->second;
  }
  return {.parts = {b.Literal(rows)}, .table = b.Literal(StringsToText(MakeStrings(distinct)))};
}

Shape StringShape(const Value* text) { return Subshape(text->shape(), 0, text->rank() - 1); }

Dim StringCount(const Value* text) { return Product(StringShape(text)); }

const Value* Widened(Builder& b, const Value* text, const Dim& width) {
  Pad pad{Shape(text->rank(), 0), Shape(text->rank(), 0)};
  pad.after.back() = width - text->shape().back();
  return b.Emit(pad, {text, b.Scalar(text->dtype(), 0)});
}

OnnxValue FromText(Builder& b, const Value* text) {
  const Dim count = StringCount(text);
  const Dim& width = text->shape().back();
  const Routine tabulate{"SylviteTabulate",
                         {count, width},
                         {{DType::kU8, {count + 1, width}}, {DType::kString, StringShape(text)}}};
  const Values results = b.EmitAll(tabulate, {text});
  return {.parts = {results[1]}, .table = results[0]};
}

const Value* TextOf(Builder& b, const Value* rows, const Value* table) {
  Ensure(table != nullptr, "strings have lost their table");
  const Dim& width = table->shape()[1];
  const Type text = {DType::kU8, Join({rows->shape(), {width}})};
  RequireFitsMemory(text.shape);
  return b.Emit(Routine{"SylviteSpell", {rows->type.count(), width, table->shape()[0]}, {text}},
                {rows, table});
}

OnnxValue WithTableOf(const OnnxValue& source, const Value* tensor) {
  return {.parts = {tensor}, .table = source.table};
}

const Value* LookUp(Builder& b, const OnnxValue& x, const Tensor& keys) {
  const bool is_text = x.dtype() == DType::kString;
  if (is_text != (keys.dtype() == DType::kString) || IsFloat(x.dtype()) != IsFloat(keys.dtype())) {
    throw UserError("its input is {}, but its keys are {}", ToString(x.dtype()),
                    ToString(keys.dtype()));
  }
  const Type result = {DType::kI64, x.tensor()->shape()};
  if (is_text) {
    const auto [sorted, answers] = SortKeys(StringsOf(keys));
    const Value* text = TextOf(b, x);
    const Value* table = b.Literal(StringsToText(MakeStrings(sorted)));
    const Routine look_up{
        "SylviteLookUpText",
        {result.count(), std::ssize(sorted), text->shape().back(), table->shape().back()},
        {result}};
    return b.Emit(look_up, {text, table, IntVector(b, answers)});
  }
  Ints integers;
  for (int64_t i = 0; i < keys.count(); ++i) integers.push_back(IntegerKey(keys, i));
  const auto [sorted, answers] = SortKeys(integers);
  return b.Emit(Routine{"SylviteLookUpInteger", {result.count(), std::ssize(sorted)}, {result}},
                {IntegerKeys(b, x.tensor()), IntVector(b, sorted), IntVector(b, answers)});
}

OnnxValue ConvertValue(Builder& b, const OnnxValue& x, DType to) {
  if (x.dtype() == to) return x;
  if (to == DType::kString) return FromText(b, FormatNumbers(b, x.tensor()));
  return OnnxValue::OfTensor(x.dtype() == DType::kString ? ParseNumbers(b, TextOf(b, x), to)
                                                         : Convert(b, x.tensor(), to));
}

}  // namespace sylvite
