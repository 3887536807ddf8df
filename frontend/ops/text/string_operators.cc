#include <utility>

#include "frontend/faults.h"
#include "frontend/file/string_tensor.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/text/automaton.h"
#include "frontend/ops/text/importers.h"
#include "frontend/ops/text/letter_case.h"
#include "frontend/ops/text/strings.h"
#include "ir/evaluate.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

Tensor PairsOf(const CharacterMap& map) {
  Ints pairs;
  for (const auto& [from, to] : map) pairs.insert(pairs.end(), {from, to});
  return Tensor::FromInts(DType::kU32, {std::ssize(map), 2}, pairs);
}

Routine MapCharacters(Shape shape, const CharacterMap& map) {
  const Dim width = shape.back();
  shape.pop_back();
  // At worst, a letter of two bytes becomes one of three.
  const Dim room = width + FloorDiv(width, 2);
  return {"SylviteMapCharacters",
          {Product(shape), width, std::ssize(map), room},
          {{DType::kU8, Join({shape, {room}})}}};
}

OnnxValue ChangeCase(Builder& b, const OnnxValue& strings, const CharacterMap& map) {
  const Value* text = TextOf(b, strings);
  return FromText(b, b.Emit(MapCharacters(text->shape(), map), {text, b.Literal(PairsOf(map))}));
}

Tensor ChangeCase(const Tensor& strings, const CharacterMap& map) {
  const Tensor text = StringsToText(strings);
  return TextToStrings(
      EvaluateRoutine(MapCharacters(text.type().shape, map), {text, PairsOf(map)})[0]);
}

// Of a vector.
OnnxValue WithoutWords(Builder& b, const OnnxValue& x, const Tensor& words, bool heeds_case) {
  const Value* positions =
      heeds_case ? LookUp(b, x, words)
                 : LookUp(b, ChangeCase(b, x, ToLowerCase()), ChangeCase(words, ToLowerCase()));
  const Value* kept = FindTrue(b, Equal(Formula(b, positions), words.count()).value());
  return WithTableOf(x, Take(b, x.tensor(), 0, kept));
}

}  // namespace

Values ImportStringConcat(NodeContext& node) {
  Builder& b = node.builder();
  const Shape shape = b.BroadcastShapes({node.input(0)->shape(), node.input(1)->shape()});
  Values texts;
  for (const OnnxValue& x : node.values()) {
    texts.push_back(TextOf(b, b.BroadcastTo(x.tensor(), shape), x.table));
  }
  const Dim& left = texts[0]->shape().back();
  const Dim& right = texts[1]->shape().back();
  const Routine join{"SylviteJoinText",
                     {Product(shape), left, right},
                     {{DType::kU8, Join({shape, {left + right}})}}};
  return node.SetOutputs({FromText(b, b.Emit(join, texts))});
}

Values ImportStringNormalizer(NodeContext& node) {
  Builder& b = node.builder();
  Shape shape = node.input(0)->shape();
  const std::string mismatch = "its input must have the shape [C] or [1,C], not " + ToString(shape);
  if (shape.empty() || shape.size() > 2) throw UserError("{}", mismatch);
  if (shape.size() == 2) b.RequireEqual(std::exchange(shape[0], 1), 1, mismatch);
  const std::string action = ReadOneOf(node, "case_change_action", {"NONE", "LOWER", "UPPER"});
  const auto words = node.Find<std::vector<std::string>>("stopwords");
  const bool heeds_case = node.Flag("is_case_sensitive");
  const std::string locale = node.Find<std::string>("locale").value_or("");
  if ((locale.starts_with("tr") || locale.starts_with("az")) &&
      (action != "NONE" || (words && !heeds_case))) {
    throw Unsupported("locale {} has its own rules of case, which are not supported",
                      Quote(locale));
  }

  OnnxValue x = WithTableOf(node.values()[0], b.Emit(Reshape{{shape.back()}}, {node.input(0)}));
  if (words && !words->empty()) x = WithoutWords(b, x, MakeStrings(*words), heeds_case);
  // Where nothing is left, an empty string is.
  const Dim kept = x.tensor()->shape()[0];
  shape.back() = Max(kept, 1);
  const Value* empty = b.Literal(Tensor(DType::kString, {}));
  const Value* padded = b.Emit(Pad{{0}, {shape.back() - kept}}, {x.tensor(), empty});
  x = WithTableOf(x, b.Emit(Reshape{shape}, {padded}));
  if (action != "NONE") x = ChangeCase(b, x, action == "LOWER" ? ToLowerCase() : ToUpperCase());
  return node.SetOutputs({x});
}

Values ImportRegexFullMatch(NodeContext& node) {
  Builder& b = node.builder();
  const std::optional<std::string> pattern = node.Find<std::string>("pattern");
  if (!pattern) throw UserError("it needs the attribute pattern");
  const Value* text = TextOf(b, node.values()[0]);
  const Routine match{"SylviteMatchText",
                      {StringCount(text), text->shape().back()},
                      {{DType::kBool, StringShape(text)}}};
  return {b.Emit(match, {text, b.Literal(CompileRegex(*pattern))})};
}

}  // namespace sylvite
