"""`textgraph words`"""

from typing import Annotated, Literal

import typer

from textgraph import reports
from textgraph.cli import options
from textgraph.cli.outputs import check_output
from textgraph.cli.reporting import NO_REPORT, Reporting, reported
from textgraph.cli.results import show
from textgraph.core.progress import counted, notice
lazy from textgraph.embeddings.vector_files import is_vectors_file
lazy from textgraph.embeddings.vectors import Neighbour
lazy from textgraph.embeddings.word2vec import Word2Vec
lazy from textgraph.jobs.words import evaluate_words, train_words
lazy from textgraph.readers.vectors import read_vectors

app = options.group("Learn word vectors, query them and test them.")

VectorFile = Annotated[
    str, typer.Argument(metavar="VECTORS", help="Vectors of words or nodes, in word2vec's or GloVe's format.")
]
Top = Annotated[int, typer.Option(min=1, metavar="K", help="How many answers to give.")]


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
    settings = options.embedding_settings(locals())
    vectors = train_words(corpus, Word2Vec(**settings, method=method, seed=seed, threads=threads))
    vectors.save(output)
    notice(f"wrote {output}: {counted(len(vectors.names), 'vector')}")


@app.command()
def similar(
    vectors: VectorFile,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Each gets a list of its own.")],
    top: Top = 10,
    json: options.Json = False,
) -> None:
    """List the words nearest to a word.

    Example: textgraph words similar words.bin comet
    """
    loaded = read_vectors(vectors)
    show([near for word in words for near in loaded.similar(word, top)], json, Neighbour)


@app.command()
def analogy(
    vectors: VectorFile,
    a: Annotated[str, typer.Argument(metavar="A")],
    b: Annotated[str, typer.Argument(metavar="B")],
    c: Annotated[str, typer.Argument(metavar="C")],
    top: Top = 10,
    json: options.Json = False,
) -> None:
    """A is to B as C is to what?

    Example: textgraph words analogy words.bin man king woman
    """
    show(read_vectors(vectors).analogy(a, b, c, top), json, Neighbour)


@app.command()
@reported
def evaluate(
    vectors: VectorFile,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Lines of four words, or of two words and a score.")
    ],
    vocabulary: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Use only the first N words, which are the most frequent.",
            show_default="30,000 for analogies, 300,000 for pairs",
        ),
    ] = None,
    threads: options.Threads = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Measure vectors on analogies, or on pairs of words that people have scored.

    Example: textgraph words evaluate words.bin questions-words.txt wordsim353.tsv
    """
    loaded = read_vectors(vectors)
    scores = [evaluate_words(loaded, file, vocabulary) for file in files]
    report.write(lambda: reports.words_report(loaded, scores, report.excerpts))
    show(scores, json)
