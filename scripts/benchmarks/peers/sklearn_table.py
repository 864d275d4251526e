"""A forest on a CSV file of numbers whose last column is the target: `train|score|predict DATA MODEL`."""

import pickle
import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

action, data, model = sys.argv[1:]
cells = np.loadtxt(data, delimiter=",", skiprows=1)
X, y = cells[:, :-1], cells[:, -1]
if action == "train":
    Path(model).write_bytes(pickle.dumps(RandomForestClassifier(n_jobs=2, random_state=0).fit(X, y)))
elif action == "score":
    print(pickle.loads(Path(model).read_bytes()).score(X, y))
else:
    print(*pickle.loads(Path(model).read_bytes()).predict(X), sep="\n")
