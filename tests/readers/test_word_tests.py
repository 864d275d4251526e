import pytest

from textgraph.core.errors import InputError
from textgraph.readers.word_tests import WordTest, read_word_test


def read(folder, content):
    (folder / "test").write_text(content)
    return read_word_test(folder / "test")


@pytest.mark.parametrize(
    "content",
    [
        "# Word 1\tWord 2\tHuman (mean)\nold\tnew\t1.5\ncat\ttiger\t7\n",
        "old new 1.5\n\ncat tiger 7",
        "My pairs\nWord 1;Word 2;Score\nold;new;1,5\ncat;tiger;7\n",
        "word1,word2,POS,score,spread\nold,new,A,1.5,0.4\ncat,tiger,N,7,0.1\n",
    ],
)
def test_pairs_are_read_however_they_are_laid_out(tmp_path, content):
    assert read(tmp_path, content) == WordTest([], [("old", "new", 1.5), ("cat", "tiger", 7)])


def test_analogies_are_read_without_their_sections_and_may_be_of_numbered_nodes(tmp_path):
    test = read(tmp_path, ": one two three\na b c d\n: nodes\n1 2 3 4\n")
    assert test == WordTest([["a", "b", "c", "d"], ["1", "2", "3", "4"]], [])


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("a b\nc d\n", "not a test of vectors"),
        ("a b c d\na b c\n", "test:2: expected four words"),
        ("a,b,1\nTotal,,1\n", "test:2: expected two words and a score"),
        ("a b 1\nc d nan\n", "test:2: expected two words and a score"),
    ],
)
def test_a_wrong_line_is_named(tmp_path, content, complaint):
    with pytest.raises(InputError, match=complaint):
        read(tmp_path, content)
