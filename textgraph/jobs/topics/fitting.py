"""Fitting a topic model to the counts of all its examples at once."""

from dataclasses import dataclass

from textgraph.core.progress import notice
from textgraph.features.usage import Usage
from textgraph.jobs.topics.keywords import Keywords, warn_of
from textgraph.jobs.topics.views import TextView, Vectoriser, Views
from textgraph.selection.candidates import Algorithm, TextFeatures, named
from textgraph.selection.predictor import Predictor
from textgraph.selection.search import fit_one
from textgraph.supervised.naive_bayes import MultinomialNaiveBayes
lazy from textgraph.jobs.topics.searching import start_search, try_out


@dataclass(frozen=True)
class Learned:
    vectorisers: dict[str, Vectoriser]
    predictor: Predictor
    usage: Usage

    @property
    def updatable(self) -> bool:
        return all(isinstance(own.classifier, MultinomialNaiveBayes) for own in self.predictor.members)


def fit_in_memory(views: Views, features: TextFeatures, algorithm: Algorithm) -> Learned:
    labels, usage = views.examples.labels, views.counted("words").usage
    giveaways = Keywords.among(usage).giveaways(labels.names)
    if features != "auto" and algorithm != "auto":
        used = [views.named(features)]
        predictor = fit_one(used[0], named(algorithm, used[0].values), labels, views.seed, views.threads)
    else:
        search = start_search(views)
        choice = try_out(search, views, features, algorithm)
        predictor = search.conclude(choice)
        used = [view for view in choice.views if isinstance(view, TextView)]
        if "pairs" in predictor.features:
            giveaways = Keywords.among(views.counted("pairs").usage).giveaways(labels.names) | giveaways
        if views.vectors is not None and "vectors" not in predictor.features:
            notice("the word vectors are left out, since cross-validation did not show that they help")
    warn_of(giveaways, views.examples.texts)
    return Learned({view.name: view.vectoriser() for view in used}, predictor, usage)
