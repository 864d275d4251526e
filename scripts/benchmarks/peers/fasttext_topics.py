"""Topics with fastText, for 25 epochs: `train FOLDER MODEL`, or `score FOLDER MODEL`."""

import random
import re
import sys
import tempfile
from pathlib import Path

import fasttext

action, folder, model = sys.argv[1:]
with tempfile.NamedTemporaryFile("w", encoding="utf-8") as lines:
    files = sorted(Path(folder).glob("*/*"))
    random.Random(0).shuffle(files)  # fastText learns in the order of its input.
    for file in files:
        print(
            f"__label__{file.parent.name}", *re.findall(r"\w+", file.read_text("latin-1").lower()), file=lines
        )
    lines.flush()
    if action == "train":
        fasttext.train_supervised(lines.name, epoch=25, lr=1.0, thread=2, verbose=0).save_model(model)
    else:
        print(fasttext.load_model(model).test(lines.name)[1])
