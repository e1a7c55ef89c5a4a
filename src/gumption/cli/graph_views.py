"""Edges, paths and summaries, as JSON Lines or for a person to read."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from gumption.cli.output import print_json, printable

if TYPE_CHECKING:
    from gumption.graph.edges import Edge
    from gumption.graph.report import Summary
    from gumption.graph.store import Graph
    from gumption.graph.walks import Route

_SENTENCES = 3  # shown to a person under each edge


def show_edges(graph: "Graph", edges: Iterable["Edge"], *, json: bool, sentences: bool = False) -> int:
    count = 0
    for edge in edges:
        count += 1
        evidence = graph.evidence(edge, limit=None if json else _SENTENCES) if sentences else []
        if json:
            print_json(
                graph.kind.record(edge) | ({"sentences": list(map(asdict, evidence))} if sentences else {})
            )
            continue
        print(_line(edge))
        for each in evidence:
            print(f"{'':10}{printable(each.document, 60)}:{each.start}  {printable(each.text)}")
    return count


def show_routes(graph: "Graph", routes: Iterable["Route"], *, json: bool) -> None:
    for route in routes:
        if json:
            edges = list(map(graph.kind.record, route.edges))
            print_json({"score": route.score, "nodes": route.nodes, "edges": edges})
        else:
            print(f"{route.score:.2f}  {' - '.join(printable(node, 60) for node in route.nodes)}")
            print(*(f"  {_line(edge)}" for edge in route.edges), sep="\n")


def show_summary(summary: "Summary", path: Path, *, json: bool) -> None:
    if json:
        print_json(summary.to_dict())
        return
    print(f"{path}: {summary.edges:,} edges between {summary.nodes:,} nodes")
    novel = summary.novel_objects
    rows = {
        "edges": _counts({"kept": summary.kept, "unjudged": summary.unjudged, "rejected": summary.rejected}),
        "origin": _counts({name.replace("_", " "): count for name, count in summary.origins.items()}),
        "novelty": ""
        if novel is None
        else f"{summary.new_nodes:,} new nodes; {novel:.0%} of generated edges lead to one",
        "asked": _counts({"nodes": summary.asked}),
        "not stored": _counts(summary.dropped),
        "sentences": _counts({"": summary.sentences}),
        "relations": printable(_counts(summary.relations), 300),
    }
    for name, text in rows.items():
        if text:
            print(f"  {name:<11}{text}")
    if summary.yields:
        print("\n  threshold      edges  expected precision")
    for each in summary.yields:
        precision = "" if each.expected_precision is None else f"{each.expected_precision:.0%}"
        chosen = "  <- this file's" if each.threshold == summary.threshold else ""
        print(f"  {each.threshold:9.2f} {each.edges:10,}  {precision:>18}{chosen}".rstrip())


def _line(edge: "Edge") -> str:
    score: str = edge.origin if edge.origin == "seed" or edge.status == "kept" else "unjudged"
    score = score if edge.plausibility is None else f"{edge.plausibility:.2f}"
    notes = [edge.origin.replace("_", " ")] if edge.origin.startswith("new") else []
    notes += [f"hop {edge.hop}"] * ((edge.hop or 0) > 1)
    notes += [
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in edge.extras.items()
        if value is not None and name not in ("document", "start")
    ]
    if edge.label is not None:
        notes.append(f"labelled {str(edge.label).lower()}")
    elif edge.status == "rejected":
        notes.append("rejected")
    parts = " | ".join(map(printable, (edge.subject, edge.relation, edge.object)))
    return f"{score:>8}  {parts}" + (f"  ({printable(', '.join(notes))})" if notes else "")


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}".rstrip() for name, count in counts.items() if count)
