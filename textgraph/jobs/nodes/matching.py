"""Labels, texts and attributes by the names of their nodes, once it is clear that they are for this graph."""

from collections.abc import Collection, Mapping
from typing import Any

from textgraph.core.errors import InputError, require
from textgraph.core.labels import Labelling, names_in
from textgraph.core.progress import counted, notice
from textgraph.jobs.nodes.attributes import Record


def labels_by_node(labels: Mapping[Any, Labelling], nodes: Collection[str]) -> dict[str, list[str]]:
    names = {node: own for node, value in _by_name(labels, "labels").items() if (own := names_in(value))}
    require(names, "no node has a label")
    return _matched(names, nodes, "labels")


def content_by_node(
    texts: Mapping[Any, str] | None, attributes: Mapping[Any, Record] | None, nodes: Collection[str]
) -> dict[str, dict[str, Any]]:
    """By source: "text" or "attributes"."""
    found: dict[str, dict[str, Any]] = {}
    if texts is not None:
        found["text"] = _matched(_by_name(texts, "text"), nodes, "text")
    if attributes is not None:
        found["attributes"] = _matched(_by_name(attributes, "attributes"), nodes, "attributes")
        for node, record in found["attributes"].items():
            require(hasattr(record, "items"), f'the attributes of "{node}" must map names to values')
    return found


def _by_name[T](given: Mapping[Any, T], what: str) -> dict[str, T]:
    """Without None and NaN, which is how data frames mark a gap."""
    require(hasattr(given, "items"), f"the {what} must be a mapping from nodes, not a {type(given).__name__}")
    by_name = {str(node): value for node, value in given.items()}
    require(len(by_name) == len(given), f"two ids of the {what} are the same when written as text")
    return {
        node: value
        for node, value in by_name.items()
        if value is not None and (not isinstance(value, float) or value == value)
    }


def _matched[T](given: dict[str, T], nodes: Collection[str], what: str) -> dict[str, T]:
    require(given, f"no node has {what}")
    present = set(nodes)
    strangers = [node for node in given if node not in present]
    found = f"{len(given) - len(strangers):,} of {counted(len(given), 'id')} of the {what} are in the graph"
    if len(strangers) > len(given) / 2:
        raise InputError(
            f'only {found}: one is "{strangers[0]}", but the graph has "{next(iter(nodes), "")}"'
        )
    notice(found + (f'; "{strangers[0]}" is not' if strangers else ""))
    return given
