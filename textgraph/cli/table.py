"""`textgraph table`"""

from pathlib import Path
from typing import Annotated

import typer

from textgraph import reports
from textgraph.cli import options, sources, table_exploring, table_options
from textgraph.cli.outputs import check_output
from textgraph.cli.reporting import NO_REPORT, Reporting, reported
from textgraph.cli.results import describe, show, show_evaluation, show_one
from textgraph.core.progress import counted, notice
from textgraph.jobs.table.algorithms import TableAlgorithm
from textgraph.jobs.table.overrides import Task as TaskName
lazy from textgraph.jobs.table.comparing import compare_table
lazy from textgraph.jobs.table.explaining import Insight
lazy from textgraph.jobs.table.model import TableModel
lazy from textgraph.readers.data_tables import read_data
lazy from textgraph.selection.estimates import Errors, ValuePredictor

app = options.group("Learn from the rows of a CSV file or a spreadsheet.")

Target = Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict: a name or a number.")]
Task = Annotated[
    TaskName, typer.Option(metavar="NAME", help="classification or regression; `auto` goes by the target.")
]


@app.command()
def train(
    data: table_options.Data,
    target: Target,
    output: options.Output,
    algorithm: Annotated[TableAlgorithm, options.choice(TableAlgorithm)] = "auto",
    task: Task = "auto",
    categorical: table_options.Categorical = None,
    numeric: table_options.Numeric = None,
    ordinal: table_options.Ordinal = None,
    ignore: table_options.Ignore = None,
    id_column: table_options.IdColumn = None,
    missing: table_options.Missing = None,
    decimal: table_options.Decimal = None,
    day_first: table_options.DayFirst = None,
    header: sources.Header = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Learn to predict one column, of classes or of numbers, from the others.

    Example: textgraph table train flats.csv --target rent -o rent.model
    """
    overrides = table_options.overrides(locals())
    check_output(output, [data], TableModel.is_stored_in, force)
    table = read_data(data, header, [target])
    model = TableModel.train(
        table, target, algorithm, task=task, overrides=overrides, seed=seed, threads=threads
    )
    model.save(output)
    samples = counted(len(model.trained_on), "row")
    if isinstance(model.predictor, ValuePredictor):
        _describe_regression(output, samples, model.predictor)
    else:
        describe(output, samples, model.predictor)


@app.command()
def predict(
    model: options.Model,
    data: table_options.Data,
    top: options.Top = None,
    min_confidence: options.MinConfidence = 0.0,
    id_column: table_options.IdColumn = None,
    missing: table_options.Missing = None,
    decimal: table_options.Decimal = None,
    day_first: table_options.DayFirst = None,
    header: sources.Header = None,
    threads: options.Threads = None,
    json: options.Json = False,
) -> None:
    """Give each row its label or value.

    Example: textgraph table predict rent.model new-flats.csv
    """
    overrides, loaded = table_options.overrides(locals()), TableModel.load(model)
    table = read_data(data, header, loaded.columns.header)
    show(loaded.predict(table, top, min_confidence, overrides), json)


@app.command()
@reported
def evaluate(
    model: options.Model,
    data: table_options.Data,
    missing: table_options.Missing = None,
    decimal: table_options.Decimal = None,
    day_first: table_options.DayFirst = None,
    header: sources.Header = None,
    threads: options.Threads = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Measure a model on rows that it has not seen, and whose target is known.

    Example: textgraph table evaluate rent.model held-out.csv
    """
    overrides, loaded = table_options.overrides(locals()), TableModel.load(model)
    table = read_data(data, header, loaded.columns.header)
    result = loaded.evaluate(table, overrides)
    report.write(lambda: reports.table_report(loaded, result, table, overrides))
    if isinstance(result, Errors):
        show_one(result, json)
    else:
        show_evaluation(result, json)


@app.command()
@reported
def explain(
    model: options.Model,
    top: Annotated[int | None, typer.Option(min=1, metavar="K", help="List only K of each kind.")] = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """List each column's importance, and a tree's rules or a linear regression's coefficients and residuals.

    Example: textgraph table explain rent.model --top 5
    """
    loaded = TableModel.load(model)
    report.write(lambda: reports.table_model_report(loaded, top))
    show(loaded.explain(top), json, Insight)


@app.command()
@reported
def compare(
    data: table_options.Data,
    target: Target,
    everything: Annotated[bool, typer.Option("--all", help="Try the kernel SVM even if it is slow.")] = False,
    task: Task = "auto",
    categorical: table_options.Categorical = None,
    numeric: table_options.Numeric = None,
    ordinal: table_options.Ordinal = None,
    ignore: table_options.Ignore = None,
    id_column: table_options.IdColumn = None,
    missing: table_options.Missing = None,
    decimal: table_options.Decimal = None,
    day_first: table_options.DayFirst = None,
    header: sources.Header = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Cross-validate every algorithm that suits the target, the best first.

    Example: textgraph table compare flats.csv --target rent
    """
    overrides, table = table_options.overrides(locals()), read_data(data, header, [target])
    results = compare_table(
        table, target, task=task, overrides=overrides, everything=everything, seed=seed, threads=threads
    )
    report.write(lambda: reports.table_comparison_report(results))
    show(results, json)


app.command()(table_exploring.cluster)
app.command()(table_exploring.project)
app.command()(table_exploring.outliers)


def _describe_regression(path: Path, samples: str, predictor: ValuePredictor) -> None:
    members = sorted(predictor.members, key=lambda member: -member.weight)
    parts = [own.algorithm + (f" {own.weight:.0%}" if members[1:] else "") for own in members]
    notice(f"wrote {path}: {samples}; {', '.join(parts)}")
    if found := predictor.validation:
        notice(
            f"cross-validated R² {found.r2:.3f}, MSE {found.mse:.5g}, MAE {found.mae:.5g}; the baseline, "
            f"always giving the mean, has MSE {found.baseline_mse:.5g}, MAE {found.baseline_mae:.5g}"
        )
