"""Every kind of page, on hostile text, in a real browser."""

import numpy as np
import pytest

from textgraph import Graph, NodeModel, SpamFilter, TopicModel, Vectors, read_messages, reports
from textgraph.jobs.spam.verdicts import Verdict
from textgraph.jobs.table.exploring.axes import project_table
from textgraph.jobs.table.exploring.clusters import cluster_table
from textgraph.jobs.table.model import TableModel
from textgraph.jobs.topics.clustering import cluster_topics
from textgraph.jobs.topics.reviewing import Finding
from textgraph.jobs.words import WordScore
from textgraph.readers.mail import Message
from textgraph.reports.page import Section
from textgraph.selection.comparison import Comparison

MARKUP = "</svg><img src=x.png>"
FORMULA = r"$\frac{$ or \$5"
LABELS = [MARKUP, FORMULA, "_体育新闻", "bell\a\u202e", "long" * 60]
TEXTS = [
    f"secret{k % 5} secretly{k % 5} <script>secret()</script> <a href=x.html>{'secret' * 90}</a> \0 {k}"
    for k in range(30)
]
CLASSES = [LABELS[k % 5] for k in range(30)]
MAIL = b"Subject: secret\nContent-Type: text/html\n\n<img src=x.png><a href=x.html>secret prize, click</a>"

FLAWS = """() => {
    const flaws = [], box = element => element.getBoundingClientRect();
    if (document.documentElement.scrollWidth > innerWidth) flaws.push("the page is too wide");
    for (const own of document.querySelectorAll("a, img, script, link, iframe, form"))
        flaws.push(own.outerHTML);
    for (const text of document.querySelectorAll("svg text")) {
        const inner = box(text), outer = box(text.ownerSVGElement);
        if (inner.left < outer.left - 2 || inner.right > outer.right + 2
            || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2)
            flaws.push("cut off: " + text.textContent);
    }
    return flaws;
}"""


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report, requires it to be sound on a desktop and a phone, and gives the browser's page."""
    page, path, events = browser.new_page(), tmp_path / "report.html", []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))

    def open_report(report):
        report.save(path)
        page.goto(path.as_uri())
        for width in 400, 1200:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(FLAWS) == []
        assert {event for event in events if not event.startswith("data:")} == {path.as_uri()}
        return page

    yield open_report
    page.close()


@pytest.fixture(scope="module")
def model():
    return TopicModel.train(TEXTS, CLASSES, features="counts", algorithm="naive-bayes")


@pytest.fixture(scope="module")
def judge(corpora, tmp_path_factory):
    with SpamFilter(tmp_path_factory.mktemp("db")) as spam_filter:
        spam_filter.learn(*(read_messages(corpora / f"mail/train/{name}.mbox") for name in ("ham", "spam")))
        return spam_filter.judge()


@pytest.fixture
def of_text(model, judge):
    """The reports that can quote a document."""
    ids, shifted = [f"{MARKUP}{k}" for k in range(30)], CLASSES[1:] + CLASSES[:1]
    findings = [
        Finding(ids[0], "label", MARKUP, None, 0.9, None),
        Finding("a", "duplicate", "b", "c", 1.0, "d"),
    ]
    vectors = Vectors(["secret", MARKUP, FORMULA], np.eye(3))
    return {
        "evaluate": lambda on: reports.topics_report(model, model.evaluate(TEXTS, shifted), TEXTS, ids, on),
        "keywords": lambda on: reports.keywords_report(model, excerpts=on),
        "document": lambda on: reports.document_report(model, TEXTS[0], excerpts=on),
        "audit": lambda on: reports.audit_report(findings, TEXTS, ids, on),
        "cluster": lambda on: reports.found_topics_report(cluster_topics(TEXTS, clusters=5), TEXTS, (), on),
        "message": lambda on: reports.message_report(judge, Message(MARKUP, "", MAIL), excerpts=on),
        "words": lambda on: reports.words_report(vectors, [WordScore(MARKUP, 2, 1, None, 0.5)], on),
    }


@pytest.mark.parametrize("kind", ["evaluate", "keywords", "document", "audit", "cluster", "message", "words"])
def test_documents_are_quoted_as_text_or_not_at_all(opened, of_text, kind):
    assert "secret" in opened(of_text[kind](True)).inner_text("main")
    assert "secret" not in of_text[kind](False).html().lower()


def test_hostile_labels_stay_text(opened, evaluation_of):
    report = reports.classifier_report(evaluation_of([*LABELS, "half\ud800\uffff"]), [MARKUP] * 600)
    report.sections.append(Section(MARKUP, reports.scatter(np.eye(5, 2), LABELS, x=FORMULA)))
    page = opened(report)
    expected = {MARKUP, FORMULA, "_体育新闻", r"bell\x07\u202e"}
    assert expected | {r"half\ud800\uffff"} <= set(page.locator("td").all_text_contents())
    for plot in page.locator("svg").first, page.locator("svg").last:
        assert expected <= set(plot.locator("text").all_text_contents())


def test_the_policy_stops_what_escaping_would_miss(browser, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(
        reports.Report("safe").html().replace("<main>", "<script>document.title = 'ran'</script>")
    )
    with browser.new_page() as page:
        page.goto(path.as_uri())
        assert page.title() == "safe"


def test_a_hundred_classes_and_a_million_points_stay_legible_and_small(opened, evaluation_of):
    names = [f"{'体育新闻' if k % 2 else 'departments/finance/' * 3}{k}" for k in range(100)]
    report = reports.classifier_report(evaluation_of(names, 3000))
    points = np.random.default_rng(0).normal(size=(1_000_000, 2))
    report.sections.append(Section("Map", reports.scatter(points, names * 10_000)))
    page = opened(report)
    assert len(page.content()) < 1_000_000
    assert set(names) <= set(page.locator("td").all_text_contents())
    heights = page.eval_on_selector_all(
        "svg text", "all => all.map(own => own.getBoundingClientRect().height)"
    )
    assert min(heights) >= 7
    assert "a sample of 5,000 out of 1,000,000" in page.inner_text("main")


def test_a_graph_is_drawn_with_its_nodes_names(opened):
    graph = Graph.from_edges([MARKUP, MARKUP, "b", "d", "d", "e"], ["b", "c", "c", "e", FORMULA, FORMULA])
    texts = {MARKUP: "secret", "b": "secret soup", "c": "soup", "d": "far", "e": "far star", FORMULA: "star"}
    model = NodeModel.train(
        graph, {"b": MARKUP, "e": "right"}, texts=texts, features="text", algorithm="logistic"
    )
    held = {"b": MARKUP, "c": MARKUP, FORMULA: MARKUP, "absent": "right"}
    page = opened(reports.nodes_report(model, model.evaluate(held), held))
    assert FORMULA in page.locator("svg").last.locator("text").all_text_contents()
    assert page.locator("table").last.locator("td").all_text_contents()[:3] == [FORMULA, MARKUP, "right"]
    assert "secret" in opened(reports.node_report(model, *model.explain(MARKUP))).inner_text("main")
    assert "secret" not in reports.node_report(model, *model.explain(MARKUP), excerpts=False).html()


def test_tables_and_figures_are_sound(opened):
    table = {
        MARKUP: CLASSES,
        FORMULA: [k % 7 + 0.5 for k in range(30)],
        "y": [k % 5 * 9.5 + k for k in range(30)],
    }
    model = TableModel.train(table, "y", "tree", task="regression")
    verdicts = [Verdict(MARKUP, "spam", 0.99), Verdict("b", "ham", 0.0), Verdict("c", "unsure", 0.5)]
    for report in (
        reports.table_report(model, model.evaluate(table), table),
        reports.table_model_report(model),
        reports.clusters_report(cluster_table(table, algorithm="agglomerative")),
        reports.projection_report(project_table(table, target="y", dimensions=1)),
        reports.comparison_report([Comparison("tfidf", "svm", 0.9, 0.9, 0.8, 0.95, 0.9, 1.5)]),
        reports.spam_report([False, False, True], verdicts),
    ):
        assert opened(report).locator("svg").count() == len(report.plots) >= 2
