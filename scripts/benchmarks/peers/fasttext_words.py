"""fastText's `skipgram` at its defaults, saved in word2vec's format: CORPUS VECTORS."""

import sys
from pathlib import Path

import fasttext

corpus, output = sys.argv[1:]
model = fasttext.train_unsupervised(corpus, "skipgram", thread=2, verbose=0)
with Path(output).open("wb") as file:
    file.write(b"%d %d\n" % (len(model.words), model.get_dimension()))
    for word in model.words:
        file.write(b"%b %b\n" % (word.encode(), model.get_word_vector(word).tobytes()))
