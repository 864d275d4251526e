"""Word vectors with gensim: `train CORPUS skipgram|cbow VECTORS`, or `score WORDS_FOLDER VECTORS`."""

import sys

from gensim.models import KeyedVectors, Word2Vec

match sys.argv[1:]:
    case ["train", corpus, method, output]:
        model = Word2Vec(corpus_file=corpus, sg=int(method == "skipgram"), workers=2)
        model.wv.save_word2vec_format(output, binary=True)
    case ["score", folder, path]:
        vectors = KeyedVectors.load_word2vec_format(path, binary=True)
        analogies = vectors.evaluate_word_analogies(f"{folder}/questions-words.txt", restrict_vocab=30_000)[0]
        similarity = vectors.evaluate_word_pairs(f"{folder}/wordsim353.tsv")[1].statistic
        print(analogies, similarity)
