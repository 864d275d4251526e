"""DeepWalk as it is done with gensim: EDGES LABELS VECTORS [WALKS]. Walks go to a file, for `corpus_file`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

edges, labels, output, walks = [*sys.argv[1:], 80][:4]
names, ends = np.unique(np.loadtxt(edges, str), return_inverse=True)
links = sparse.csr_array((np.ones(len(ends)), ends.T), shape=(len(names), len(names)))
links += links.T
degrees, random = np.diff(links.indptr), np.random.default_rng(0)
with tempfile.NamedTemporaryFile("w") as corpus:
    for _ in range(int(walks)):
        steps = [random.permutation(len(names))]
        for _ in range(39):
            steps.append(links.indices[links.indptr[steps[-1]] + random.integers(degrees[steps[-1]])])
        corpus.writelines(
            " ".join(walk) + "\n" for walk in names.astype(object)[np.transpose(steps)].tolist()
        )
    corpus.flush()
    vectors = Word2Vec(
        corpus_file=corpus.name, vector_size=128, window=10, min_count=0, sg=1, epochs=1, workers=2
    ).wv

rows = [line.split() for line in Path(labels).read_text().splitlines()]
members = MultiLabelBinarizer().fit_transform([row[1:] for row in rows])
OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(vectors[[row[0] for row in rows]], members)
vectors.save_word2vec_format(output)
