import numpy as np

from tests.random_models.builder import WORDS
from tests.random_models.recipes.table import recipe


@recipe("RegexFullMatch", 0.5)
def regex(g, op):
    pieces = ["a", "b", ".", "[a-c]", r"\d", r"\s", "(a|b )", "[^a]", "é"]
    pattern = "".join(g.choice(pieces) + g.choice(["", "*", "+", "?", "{0,2}"]) for _ in range(3))
    g.node(op, g.tensor(op), pattern=pattern)


@recipe("StringSplit", 0.5)
def split(g, op):
    settings = {"delimiter": g.choice([None, " ", "a"]), "maxsplit": g.maybe(g.randint(1, 2))}
    g.node(op, g.tensor(op, 0, 2), outputs=2, **settings)


@recipe("StringNormalizer", 0.5)
def normalise(g, op):
    g.node(
        op,
        g.shaped(g.choice([[], [1]]) + [g.randint(1, 5)], object),
        case_change_action=g.choice([None, "LOWER", "UPPER"]),
        is_case_sensitive=g.flag(),
        stopwords=g.maybe(g.sample(WORDS[1:], 2)),
        locale="C.UTF-8",
    )


@recipe("TfIdfVectorizer", 0.5)
def count_ngrams(g, op):
    x = g.new(g.numbers.integers(0, 3, g.ints(g.randint(1, 2), 1, 9)).astype(np.int32))
    least = g.randint(1, 2)
    g.node(
        op,
        x,
        mode=g.choice(["TF", "IDF", "TFIDF"]),
        min_gram_length=least,
        max_gram_length=g.randint(least, 2),
        max_skip_count=g.randint(0, 2),
        pool_int64s=[0, 2, 0, 1, 1, 1, 2, 0],
        ngram_counts=[0, 2],
        ngram_indexes=list(range(5)),
        weights=g.maybe([g.random() for _ in range(5)]),
    )


@recipe("com.microsoft.Tokenizer", 0.4)
def tokenise(g, op):
    rule = g.choice(
        [{"separators": [each]} for each in ("", " ", "a", " +")]
        + [{"tokenexp": each} for each in ("[a-c]+", r"\S+", ".")]
    )
    fewest = 1 if rule.get("separators") == [""] else g.randint(1, 2)
    x = g.tensor([object], 1, 2, empty=False)
    g.node(op, x, mark=g.randint(0, 1), mincharnum=fewest, pad_value="#", **rule)
