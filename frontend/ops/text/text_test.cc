#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <random>

#include "frontend/file/string_tensor.h"
#include "frontend/import.h"
#include "frontend/ops/text/automaton.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "ir/verify.h"
#include "support/error.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Texts = std::vector<std::string>;

void ExpectTensors(const std::vector<Tensor>& got, const Texts& want) {
  ASSERT_EQ(got.size(), want.size());
  for (size_t i = 0; i < got.size(); ++i) {
    EXPECT_TRUE(SameBits(got[i], ParseTensor(want[i])))
        << ToString(got[i].type())
        << testing::PrintToString(got[i].dtype() == DType::kString ? StringsOf(got[i]) : Texts())
        << " is not " << want[i];
  }
}

void Expect(const std::string& node, const Texts& inputs, const Texts& outputs) {
  SCOPED_TRACE(node);
  ExpectTensors(EvaluateNode(node, 21, inputs), outputs);
}

std::vector<Tensor> RunGraph(const std::string& text, const std::vector<Tensor>& inputs) {
  const Graph graph = ImportModel(SaveModel(text, 21)).graph;
  Verify(graph);
  return EvaluateWithStrings(graph, inputs);
}

constexpr const char* kWords = R"(string[3] {"b", "", "héllo"})";

TEST(Strings, MoveBetweenTables) {
  Expect("y = Concat<axis=0>(a, b)", {kWords, R"(string[1] {"a longer one"})"},
         {R"(string[4] {"b", "", "héllo", "a longer one"})"});
  Expect("y = Where(a, b, c)", {"bool[3] {1,0,1}", kWords, R"(string {"x"})"},
         {R"(string[3] {"b", "x", "héllo"})"});
  Expect("y = Pad(a, b)", {kWords, "int64[2] {1,-1}"}, {R"(string[3] {"", "b", ""})"});
  Expect("y = ScatterND(a, b, c)", {kWords, "int64[1,1] {1}", R"(string[1] {"new"})"},
         {R"(string[3] {"b", "new", "héllo"})"});
  EXPECT_THAT(FaultOfNode(R"(y = ScatterND<reduction="add">(a, b, c))", 21,
                          {kWords, "int64[1,1] {1}", R"(string[1] {"new"})"}),
              HasSubstr("arithmetic on strings"));
}

TEST(Strings, CompareByContent) {
  Expect("y = Equal(a, b)", {kWords, R"(string[2,1] {"", "hé"})"}, {"bool[2,3] {0,1,0,0,0,0}"});
  Expect("y = NonZero(a)", {kWords}, {"int64[1,2] {0,2}"});
  Expect("y, i, j, n = Unique(a)", {R"(string[4] {"b", "ab", "b", "a"})"},
         {R"(string[3] {"a", "ab", "b"})", "int64[3] {3,1,0}", "int64[4] {2,1,2,0}",
          "int64[3] {1,1,2}"});
}

TEST(Strings, EndAtTheirFirstZero) {
  const Tensor text = Tensor::FromInts(DType::kU8, {2, 3}, {'a', 0, 'x', 'a', 'b', 'c'});
  ExpectTensors(
      RunGraph(R"(g (string[2] x) => (y) <string k = {"a"}> { y = Equal(x, k) })", {text}),
      {"bool[2] {1,0}"});
}

TEST(Strings, PassThroughControlFlow) {
  const std::string graph = R"(g (string[n] x, bool c) => (last, all, chosen) {
    start = Constant<value_string=">">()
    last, all = Scan(start, x) <num_scan_inputs=1, scan_input_axes=[-1],
        body = b (string sum, string each) => (next, copy) {
      next = StringConcat(sum, each)
      copy = Identity(next)
    }>
    chosen = If(c) <then_branch = t () => (r) { r = Concat<axis=0>(x, x) },
                    else_branch = e () => (s) { s = Constant<value_strings=["no"]>() }>
  })";
  ExpectTensors(
      RunGraph(graph, {ParseTensor(kWords), ParseTensor("bool {0}")}),
      {R"(string {">bhéllo"})", R"(string[3] {">b", ">b", ">bhéllo"})", R"(string[1] {"no"})"});
}

TEST(Strings, Split) {
  Expect("y, n = StringSplit<maxsplit=1>(a)", {R"(string[3] {" a  b c ", "", "d"})"},
         {R"(string[3,2] {"a", "b c", "", "", "d", ""})", "int64[3] {2,0,1}"});
  Expect(R"(y, n = StringSplit<delimiter="--">(a))", {R"(string {"--a---"})"},
         {R"(string[3] {"", "a", "-"})", "int64 {3}"});
}

TEST(Strings, Tokenize) {
  const std::string node = R"(y = com.microsoft.Tokenizer<mincharnum=2, pad_value="#", )";
  const std::string input = R"(string[2] {"ab, c été", "é"})";
  Expect(node + R"(mark=0, tokenexp="[a-zé]+">(a))", {input},
         {R"(string[2,2] {"ab", "été", "#", "#"})"});
  Expect(node + R"(mark=1, tokenexp="[0-9]+">(a))", {input}, {"string[2,0] {}"});
  Expect(node + R"(mark=1, separators=[" ", ","]>(a))", {input},
         {"string[2,4] {\"\2\", \"ab\", \"été\", \"\3\", \"\2\", \"\3\", \"#\", \"#\"}"});
}

TEST(Strings, SeparatorsApplyInTurn) {
  const std::string node = R"(y = com.microsoft.Tokenizer<mincharnum=1, mark=0, pad_value="#", )";
  Expect(node + R"(separators=["bc", "ab"]>(a))", {R"(string[1] {"xabcy"})"},
         {R"(string[1,2] {"xa", "y"})"});
  Expect(node + R"(separators=[" ", "^-"]>(a))", {R"(string[1] {"a-b -c"})"},
         {R"(string[1,2] {"a-b", "c"})"});
}

TEST(Strings, NormalizeBeyondAscii) {
  Expect(R"(y = StringNormalizer<case_change_action="UPPER", stopwords=["ПРИВЕТ"]>(a))",
         {R"(string[1,3] {"привет", "ɐɐ", "é"})"}, {R"(string[1,2] {"ⱯⱯ", "É"})"});
}

TEST(Strings, CountNgrams) {
  Expect(R"(y = TfIdfVectorizer<mode="TFIDF", min_gram_length=1, max_gram_length=2,
            max_skip_count=1, ngram_counts=[0,1], ngram_indexes=[0,1,2], weights=[1.0,10.0,100.0],
            pool_strings=["a", "a","b", "b","a"]>(a))",
         {R"(string[4] {"a", "a", "b", "c"})"}, {"float[3] {2,20,0}"});
}

TEST(Strings, Cast) {
  Expect("y = Cast<to=8>(a)", {"int64[2] {-9223372036854775808, 0}"},
         {R"(string[2] {"-9223372036854775808", "0"})"});
  Expect("y = Cast<to=7>(a)", {R"(string[3] {"9007199254740993", "-100.5", "1e3"})"},
         {"int64[3] {9007199254740993, -100, 1000}"});
  EXPECT_THAT(FaultOfNode("y = Cast<to=1>(a)", 21, {R"(string {"1x"})"}),
              HasSubstr("not a number"));
}

TEST(Strings, CastFloatsAsTheCLibraryDoes) {
  std::mt19937_64 random(1);
  std::vector<double> numbers = {0, -0.0, 1e8, 99999999.5, 1e-4, 12345678.5, 5e-324, 100};
  while (numbers.size() < 1000) {
    const auto any = std::bit_cast<double>(random() >> (numbers.size() % 8 == 0 ? 12 : 0));
    if (std::isfinite(any)) numbers.insert(numbers.end(), {any, std::ldexp(random(), -50)});
  }
  Texts short_forms, long_forms;
  for (const double number : numbers) {
    short_forms.push_back(std::format("{:.8g}", number));
    long_forms.push_back(std::format("{}", number));
  }
  const Tensor doubles = Tensor::FromDoubles(DType::kF64, {std::ssize(numbers)}, numbers);
  const auto got =
      RunGraph("g (double[n] x, string[n] s) => (y, z) { y = Cast<to=8>(x) z = Cast<to=11>(s) }",
               {doubles, MakeStrings(long_forms)});
  EXPECT_EQ(StringsOf(got[0]), short_forms);
  EXPECT_TRUE(got[1] == doubles);
}

bool Matches(const std::string& pattern, const std::string& string) {
  const Tensor text = StringsToText(MakeStrings({string}));
  const Routine match{"SylviteMatchText", {1, text.count()}, {{DType::kBool, {1}}}};
  return EvaluateRoutine(match, {text, CompileRegex(pattern)})[0].IntAt(0) != 0;
}

TEST(Regex, MatchesWholeStrings) {
  // A pattern, a string that it matches, and one that it does not.
  const std::array<const char*, 3> cases[] = {
      {"", "", "a"},
      {"a|bc*", "bcc", "ac"},
      {".{2}", "é😀", "é"},
      {".", "x", "\n"},
      {"(?s).", "\n", ""},
      {"[^\\W_]+?", "a1", "a_"},
      {"[]é-€[:digit:]-]*", "]ā7-", "a"},
      {"(?i:éK)k", "Ékk", "ÉkK"},
      {"(?m)a$\\s^b", "a\nb", "a b"},
      {".\\b.\\B.", "-ab", "-a-"},
      {"(?P<n>a{2,}){,1}", "aaa{,1}", "aa"},
      {"\\Q.*\\E\\x41\\101\\x{e9}", ".*AAé", "xAAé"},
  };
  for (const auto& [pattern, good, bad] : cases) {
    EXPECT_TRUE(Matches(pattern, good)) << pattern;
    EXPECT_FALSE(Matches(pattern, bad)) << pattern;
  }
}

TEST(Regex, SaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"(a", "not closed"},      {"a)", "closes no group"},
      {"[a", "not closed"},      {"a**", "another repeat"},
      {"(a)\\1", "has no \\1"},  {"(?=a)", "no group that starts (?="},
      {"\\pL", "not supported"}, {"a{1001}", "at most 1000"},
      {"\xff", "not UTF-8"},     {"((a{1000}){1000}){1000}", "too large"},
  };
  for (const auto& [pattern, message] : cases) {
    EXPECT_THAT([&] { CompileRegex(pattern); }, ThrowsMessage<UserError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace sylvite
