#include <algorithm>
#include <map>

#include "frontend/file/string_tensor.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/text/importers.h"
#include "frontend/ops/text/strings.h"
#include "ir/math/formula.h"
#include "support/error.h"

namespace sylvite {
namespace {

Tensor ReadPool(NodeContext& node) {
  const auto strings = node.Find<std::vector<std::string>>("pool_strings");
  const auto integers = node.Find<Ints>("pool_int64s");
  if (strings.has_value() == integers.has_value()) {
    throw UserError("it needs either pool_strings or pool_int64s");
  }
  return strings ? MakeStrings(*strings)
                 : Tensor::FromInts(DType::kI64, {std::ssize(*integers)}, *integers);
}

// The column of each n-gram that counts, and -1 for what only starts one. A token is spelt as
// LookUp gives it.
std::map<Ints, int64_t> ReadNgrams(NodeContext& node, const Tensor& pool, const Ints& columns) {
  const auto shortest = node.Get<int64_t>("min_gram_length");
  const auto longest = node.Get<int64_t>("max_gram_length");
  if (shortest < 1 || longest < shortest) {
    throw UserError("min_gram_length must lie in 1..max_gram_length");
  }
  std::map<int64_t, int64_t> tokens;
  for (int64_t i = 0; i < pool.count(); ++i) tokens[pool.data<int64_t>()[i]] = i;

  Ints starts = node.Get<Ints>("ngram_counts");
  starts.push_back(pool.count());
  if (starts[0] < 0 || !std::ranges::is_sorted(starts)) {
    throw UserError("ngram_counts must be rising positions in the pool");
  }
  std::map<Ints, int64_t> ngrams;
  size_t seen = 0;
  for (int64_t n = 1; n < std::ssize(starts); ++n) {
    if ((starts[n] - starts[n - 1]) % n != 0) throw UserError("its {}-grams are not whole", n);
    for (int64_t at = starts[n - 1]; at < starts[n]; at += n, ++seen) {
      if (n < shortest || n > longest) continue;
      if (seen >= columns.size()) throw UserError("ngram_indexes is too short for the pool");
      Ints ngram;
      for (int64_t i = at; i < at + n; ++i) {
        ngram.push_back(tokens[pool.data<int64_t>()[i]]);
        ngrams.emplace(ngram, -1);
      }
      ngrams[ngram] = columns[seen];
    }
  }
  return ngrams;
}

// The edges and their columns, as SylviteCountNgrams takes them.
Values BuildTrie(Builder& b, const std::map<Ints, int64_t>& ngrams, int64_t base) {
  // By length and then by tokens, the edges come out in order.
  std::vector<std::pair<Ints, int64_t>> ordered(ngrams.begin(), ngrams.end());
  std::ranges::stable_sort(ordered, {}, [](const auto& each) { return each.first.size(); });
  std::map<Ints, int64_t> nodes = {{Ints(), 0}};
  Ints edges, columns;
  for (const auto& [ngram, column] : ordered) {
    edges.push_back(nodes.at(Ints(ngram.begin(), ngram.end() - 1)) * base + ngram.back());
    columns.push_back(column);
    nodes[ngram] = std::ssize(edges);
  }
  return {b.Literal(Tensor::FromInts(DType::kI64, {std::ssize(edges)}, edges)),
          b.Literal(Tensor::FromInts(DType::kI64, {std::ssize(edges)}, columns))};
}

}  // namespace

Values ImportTfIdfVectorizer(NodeContext& node) {
  Builder& b = node.builder();
  Shape shape = node.input(0)->shape();
  if (shape.empty()) shape = {1};
  if (shape.size() > 2) throw UserError("its input must have 1 or 2 axes, not {}", shape.size());
  const std::string mode = ReadOneOf(node, "mode", {"TF", "IDF", "TFIDF"});
  const auto skips = node.Get<int64_t>("max_skip_count");
  if (skips < 0) throw UserError("max_skip_count is negative");
  const Ints columns = node.Get<Ints>("ngram_indexes");
  if (columns.empty() || std::ranges::min(columns) < 0 || std::ranges::max(columns) >= kMaxDim) {
    throw UserError("ngram_indexes must be positions in 0..{}", kMaxDim - 1);
  }
  const int64_t width = std::ranges::max(columns) + 1;
  const Tensor pool = ReadPool(node);
  const int64_t base = pool.count() + 1;
  const Values trie = BuildTrie(b, ReadNgrams(node, pool, columns), base);

  const Dim length = std::exchange(shape.back(), width);
  const Dim rows = shape.size() == 2 ? shape[0] : 1;
  const Routine count{"SylviteCountNgrams",
                      {rows, length, trie[0]->shape()[0], base, width, std::min(skips, kMaxDim)},
                      {{DType::kF32, shape}}};
  Formula y(b, b.Emit(count, {LookUp(b, node.values()[0], pool), trie[0], trie[1]}));
  if (mode == "IDF") y = AtMost(y, 1);
  const auto weights = node.Find<std::vector<float>>("weights");
  if (mode == "TF" || !weights || weights->empty()) return {y.value()};
  if (std::ssize(*weights) < width) {
    throw UserError("weights has {} elements, but needs {}", weights->size(), width);
  }
  const std::vector<double> factors(weights->begin(), weights->begin() + width);
  return {(y * Formula(b, b.Literal(Tensor::FromDoubles(DType::kF32, {width}, factors)))).value()};
}

}  // namespace sylvite
