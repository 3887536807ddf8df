// Operators that cut strings into pieces.

#include <algorithm>

#include "frontend/file/string_tensor.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/text/automaton.h"
#include "frontend/ops/text/importers.h"
#include "frontend/ops/text/strings.h"
#include "ir/fold.h"
#include "support/error.h"

namespace sylvite {
namespace {

Dim ReadSize(Builder& b, const Value* sizes, int index, const Dim& bound) {
  const Value* size = b.Emit(Reshape{}, {b.Emit(Slice{{index}, {1}, {1}}, {sizes})});
  if (const auto known = KnownSplat(size)) return known->IntAt(0);
  Dim symbol = b.FreshSymbol({0, std::clamp<int64_t>(bound.range().max, 1, kMaxDim)});
  b.EmitAll(ToDim{symbol}, {size});
  return symbol;
}

struct Pieces {
  const Value* counts;
  const Value* text;
};

// Runs the routine twice: first to learn how many pieces there are, and how long.
Pieces Cut(Builder& b, const Value* text, const std::string& routine, const Tensor& divider,
           const Shape& options) {
  const Shape shape = StringShape(text);
  const Dim& width = text->shape().back();
  auto run = [&](const Dim& count, const Dim& room) {
    return b.EmitAll(
        Routine{
            routine,
            Join({{Product(shape), width, count, room}, options}),
            {{DType::kI64, shape}, {DType::kU8, Join({shape, {count, room}})}, {DType::kI64, {2}}}},
        {text, b.Literal(divider)});
  };
  const Values measured = run(0, 0);
  // There may be an empty piece after each byte, or a mark at each end.
  const Dim count = ReadSize(b, measured[2], 0, width + 2);
  return {measured[0], run(count, Max(ReadSize(b, measured[2], 1, width), 1))[1]};
}

}  // namespace

Values ImportStringSplit(NodeContext& node) {
  Builder& b = node.builder();
  const Tensor delimiter =
      StringsToText(MakeStrings({}, {node.Find<std::string>("delimiter").value_or("")}), 0);
  const int64_t splits = node.Find<int64_t>("maxsplit").value_or(-1);
  const Pieces pieces = Cut(b, TextOf(b, node.values()[0]), "SylviteSplitText", delimiter,
                            {delimiter.count(), splits < 0 ? kMaxDim : std::min(splits, kMaxDim)});
  return node.SetOutputs({FromText(b, pieces.text), OnnxValue::OfTensor(pieces.counts)});
}

Values ImportTokenizer(NodeContext& node) {
  Builder& b = node.builder();
  const std::string pattern = node.Find<std::string>("tokenexp").value_or("");
  const auto separators =
      node.Find<std::vector<std::string>>("separators").value_or(std::vector<std::string>());
  if (pattern.empty() == separators.empty()) {
    throw UserError("it needs either tokenexp or separators");
  }
  const bool takes_characters = separators.size() == 1 && separators[0].empty();
  const bool takes_matches = takes_characters || separators.empty();
  const Value* text = TextOf(b, node.values()[0]);
  // Each separator divides what those before it have left.
  for (size_t i = 0; !takes_matches && i < separators.size(); ++i) {
    text = b.Emit(
        Routine{"SylviteBlankMatches", {StringCount(text), text->shape().back()}, {text->type}},
        {text, b.Literal(CompileRegex(separators[i]))});
  }
  const auto fewest = node.Get<int64_t>("mincharnum");
  if (fewest < 1) throw UserError("mincharnum must be positive");
  const Pieces pieces =
      Cut(b, text, "SylviteTokenize", CompileRegex(takes_characters ? "(?s)." : pattern),
          {takes_matches ? 1 : 0, std::min(fewest, kMaxDim), node.Flag("mark") ? 1 : 0});

  // The padding is one more string after the tokens.
  const Value* filler = b.Literal(StringsToText(MakeStrings({node.Get<std::string>("pad_value")})));
  const Dim count = StringCount(pieces.text);
  const Dim width = Max(pieces.text->shape().back(), filler->shape().back());
  const Value* tokens = b.Emit(Reshape{{count, pieces.text->shape().back()}}, {pieces.text});
  const OnnxValue all =
      FromText(b, b.Emit(Concat{0}, {Widened(b, tokens, width), Widened(b, filler, width)}));
  const Shape shape = StringShape(pieces.text);
  const Formula position(b, b.Emit(Iota{shape.back()}, {}));
  const Formula counts(b, b.Emit(Reshape{Join({pieces.counts->shape(), {1}})}, {pieces.counts}));
  const Formula own(b, b.Emit(Reshape{shape}, {Prefix(b, all.tensor(), count)}));
  const Formula padding(b, b.Emit(Slice{{count}, {1}, {1}}, {all.tensor()}));
  return node.SetOutputs({WithTableOf(all, Select(position < counts, own, padding).value())});
}

}  // namespace sylvite
