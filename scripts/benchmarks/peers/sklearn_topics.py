"""Topics as it is done with scikit-learn: `train|score|predict SOURCE MODEL`."""

import pickle
import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

action, source, model = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
files = sorted(source.glob("*/*")) or [source]
texts, labels = [file.read_text("latin-1") for file in files], [file.parent.name for file in files]
if action == "train":
    model.write_bytes(
        pickle.dumps(make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()).fit(texts, labels))
    )
elif action == "score":
    print(pickle.loads(model.read_bytes()).score(texts, labels))
else:
    print(*pickle.loads(model.read_bytes()).predict(texts), sep="\n")
