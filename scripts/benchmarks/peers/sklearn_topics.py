"""Topics as it is done with scikit-learn: `train|search|score|predict SOURCE MODEL`."""

import pickle
import sys
from itertools import islice
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

action, source, model = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
if source.suffix == ".tsv":
    with source.open(encoding="utf-8") as lines:
        labels, texts = zip(*(line.split("\t") for line in islice(lines, 1, None)), strict=True)
else:
    files = sorted(source.glob("*/*")) or [source]
    labels = [file.parent.name for file in files]
    if files[0].suffix == ".pdf":
        from pypdfium2 import PdfDocument

        texts = [
            " ".join(page.get_textpage().get_text_range() for page in PdfDocument(file)) for file in files
        ]
    else:
        texts = [file.read_text("latin-1") for file in files]
if action == "train":
    # Without spaces between words, users turn to characters and pairs of them.
    terms = {} if " " in texts[0] else {"analyzer": "char", "ngram_range": (1, 2)}
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True, **terms), LinearSVC())
    model.write_bytes(pickle.dumps(pipeline.fit(texts, labels)))
elif action == "search":
    from sklearn.model_selection import GridSearchCV
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import Pipeline

    # The choices that `auto` has. Terms are counted once, outside the folds, as `auto` counts them.
    steps = Pipeline([("weights", TfidfTransformer(sublinear_tf=True)), ("classifier", LinearSVC())])
    grid = {
        "weights__use_idf": [True, False],
        "classifier": [*(LinearSVC(C=cost) for cost in (0.25, 1, 4)), MultinomialNB(alpha=0.05)],
    }
    counters = CountVectorizer(), CountVectorizer(ngram_range=(1, 2), max_features=100_000)
    searches = [
        (counter, GridSearchCV(steps, grid, cv=5, n_jobs=2).fit(counter.fit_transform(texts), labels))
        for counter in counters
    ]
    counter, search = max(searches, key=lambda pair: pair[1].best_score_)
    model.write_bytes(pickle.dumps(make_pipeline(counter, search.best_estimator_)))
elif action == "score":
    print(pickle.loads(model.read_bytes()).score(texts, labels))
else:
    print(*pickle.loads(model.read_bytes()).predict(texts), sep="\n")
