"""`textgraph words`"""

from typing import Annotated, Literal

import typer

from textgraph.cli import options
from textgraph.cli.outputs import check_output
from textgraph.core.progress import counted, notice
lazy from textgraph.embeddings.vectors import Vectors, is_vectors_file
lazy from textgraph.embeddings.word2vec import Word2Vec
lazy from textgraph.readers.corpus import read_lines

app = options.group("Learn word vectors.")


@app.command()
def train(
    corpus: Annotated[
        str, typer.Argument(metavar="CORPUS", help="A text file or a folder; - is standard input.")
    ],
    output: options.Output,
    method: Annotated[
        Literal["skipgram", "cbow"], typer.Option(help="CBOW is quicker, skip-gram better.")
    ] = "skipgram",
    dimensions: options.Dimensions = None,
    window: options.Window = None,
    epochs: options.Epochs = None,
    negatives: options.Negatives = None,
    min_count: options.MinCount = None,
    learning_rate: options.LearningRate = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Write a vector for each word in word2vec's format: binary for .bin, otherwise text.

    Example: textgraph words train corpus.txt -o words.bin
    """
    check_output(output, [corpus], is_vectors_file, force)
    settings = options.given(
        dimensions=dimensions,
        window=window,
        epochs=epochs,
        negatives=negatives,
        min_count=min_count,
        learning_rate=learning_rate,
    )
    model = Word2Vec(**settings, method=method, seed=seed, threads=threads).fit(read_lines(corpus))
    Vectors(model.words_, model.vectors_).save(output)
    notice(f"wrote {output}: {counted(len(model.vectors_), 'vector')}")
