import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_equal

from textgraph import Tokenizer
from textgraph.core.errors import InputError

ascii_texts = st.text("abAB1_ \n.-'", max_size=40)
sizes = st.lists(st.integers(1, 4), min_size=2, max_size=2).map(sorted).map(tuple)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Don't e-mail snake_case, 42x!", "don t e mail snake_case 42x"),
        ("STRAẞE Straße", "strasse strasse"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("İstanbul", "istanbul"),
        ("Привет, МИР", "привет мир"),
        ("ＦＵＬＬ ﬁne 𝐁𝐨𝐥𝐝 x²", "full fine bold x2"),
        ("cafe\u0301 caf\u00e9", "caf\u00e9 caf\u00e9"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("مَرْحَبًا، بك", "مَرْحَبًا بك"),
        ("שָׁלוֹם עולם", "שָׁלוֹם עולם"),
        ("안녕 세계", "안녕 세계"),
        ("北京市，好", "北 北京 京 京市 市 好"),
        ("ｶﾞス5円", "ガ ガス ス 5 円"),
        ("กินดี", "กิ กิน น นดี ดี"),
        ("vi\u00adag\u200dra a\u200bb", "viagra a b"),
        ("win🎉🎉now ❤\ufe0f", "win 🎉 🎉 now ❤"),
        ("\u0301 a\ud800b\0c\u2028d", "a b c d"),
        (" \n...", ""),
        ("", ""),
    ],
    ids=ascii,
)
def test_words_are_found_in_any_script(text, terms):
    assert Tokenizer().tokenize(text) == terms.split()


@given(ascii_texts, sizes)
def test_word_ngrams_are_every_run_of_words(text, ngrams):
    words = re.findall(r"\w+", text.lower())
    runs = [words[at : at + n] for n in range(ngrams[0], ngrams[1] + 1) for at in range(len(words) - n + 1)]
    assert sorted(Tokenizer(ngrams).tokenize(text)) == sorted(map(" ".join, runs))


@given(ascii_texts, sizes)
def test_character_ngrams_run_across_words_that_stand_one_space_apart(text, lengths):
    words = re.findall(r"\w+", text.lower())
    line = f" {' '.join(words)} " if words else ""
    runs = [line[at : at + n] for n in range(lengths[0], lengths[1] + 1) for at in range(len(line) - n + 1)]
    assert Tokenizer(None, lengths).tokenize(text) == [f"#{run}" for run in runs]


def test_unspaced_pairs_are_not_counted_again_as_bigrams():
    assert Tokenizer((1, 2)).tokenize("北京市") == ["北", "北京", "京", "京市", "市"]


def test_a_word_and_a_character_ngram_of_the_same_letters_differ():
    keys = Tokenizer(char_ngrams=(2, 2)).terms(["ab"]).keys
    assert len(set(keys)) == len(keys) == 4


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("english", "Running ponies 北京", "run poni 北 北京 京"),
        ("german", "Häuser", "haus"),
        ("russian", "Книгами", "книг"),
    ],
)
def test_stemming_follows_the_language(language, text, terms):
    assert Tokenizer(stem=language).tokenize(text) == terms.split()


@given(st.lists(st.text(max_size=12), max_size=5))
def test_a_text_has_the_same_terms_alone_as_in_a_batch(texts):
    tokenizer = Tokenizer((1, 2), (2, 3))
    batch = tokenizer.terms(texts)
    for row, text in enumerate(texts):
        assert_equal(batch.keys[batch.indptr[row] : batch.indptr[row + 1]], tokenizer.terms([text]).keys)


def test_interpreted_and_compiled_kernels_give_the_same_terms():
    """Python checks the bounds that compiled code does not, so this also shows that buffers suffice."""
    script = r"""
import random, sys
from numpy.testing import assert_equal
from textgraph import BagOfWords, Tokenizer

random.seed(0)
letters = "ab \u5317\u0e01\u0e34\u0301\u200d\U0001f389"
texts = ["".join(random.choices(letters, k=size % 12)) for size in range(120)]

def results():
    tokenizers = Tokenizer(), Tokenizer((2, 3)), Tokenizer(None, (1, 3))
    terms = [vars(tokenizer.terms([text])) for tokenizer in tokenizers for text in texts]
    return terms, BagOfWords("counts", (1, 2), (2, 3)).fit_transform(texts).toarray()

interpreted = results()
assert "numba" not in sys.modules
BagOfWords().fit(["so much text that every kernel is compiled " * 50_000])
assert "numba" in sys.modules
assert_equal(results(), interpreted)
"""
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)


def test_the_hash_that_stored_vocabularies_depend_on_stays_the_same():
    assert Tokenizer(char_ngrams=(3, 3)).terms(["é"]).keys.tolist() == [
        17109607937923836616,
        2167718281223092481,
    ]


@pytest.mark.parametrize(
    "settings", [{"ngrams": None}, {"ngrams": (2, 1)}, {"char_ngrams": (0, 2)}, {"stem": "klingon"}], ids=str
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        Tokenizer(**settings)
