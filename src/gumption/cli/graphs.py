"""Commands that grow, query and export knowledge bases."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from gumption.cli import options
from gumption.cli.graph_views import show_edges, show_routes, show_summary
from gumption.cli.inference import Critic
from gumption.cli.output import print_json, printable, progress

if TYPE_CHECKING:
    from gumption.graph.store import Graph

log = logging.getLogger(__name__)

File = Annotated[Path, Argument(metavar="FILE.kb", help="A knowledge base.")]
Graphs = Annotated[
    list[Path], Argument(metavar="GRAPH...", help="Knowledge bases, or graph files of any format.")
]
Output = Annotated[Path, Option("-o", "--output", metavar="FILE.kb", help="The knowledge base to write.")]
MinPlausibility = Annotated[
    float | None,
    Option(metavar="P", help="Only seeds, and edges judged this plausible. [default: the file's threshold]"),
]
Rejected = Annotated[bool, Option("--rejected", help="Also the edges that are rejected.")]
_SCREEN = 50  # edges that a query prints for a person, unless a limit is given


def register(app: typer.Typer) -> None:
    for command in (grow, query, neighbors, paths, summary, threshold, export):
        app.command(no_args_is_help=True)(command)
    app.command("import", no_args_is_help=True)(import_)
    app.command("union", no_args_is_help=True)(_combining("union", "that any of the graphs has"))
    app.command("intersection", no_args_is_help=True)(
        _combining("intersection", "that all of the graphs have")
    )
    app.command("difference", no_args_is_help=True)(_combining("difference", "that only the first graph has"))


def grow(
    seed: Annotated[
        str, Argument(metavar="SEED", help="A graph, or terms or events one a line; - reads them.")
    ],
    output: Output,
    hops: Annotated[int, Option(help="1 asks the seeds; 2 also asks their new nodes, and so on.")] = 1,
    min_plausibility: Annotated[
        float | None, Option(metavar="P", help="Keep edges that are this plausible. [default: 0.8]")
    ] = None,
    min_probability: Annotated[
        float, Option(metavar="P", help="Judge no answer that the model finds less likely, but its best.")
    ] = 0.02,
    budget: Annotated[int, Option(help="Ask at most this many nodes besides the seeds.")] = 1000,
    relations: options.Relations = None,
    k: options.K = 5,
    column: Annotated[
        str | None, Option("-c", "--column", help="A table's column of terms or events.")
    ] = None,
    format: Annotated[str | None, Option(help="list, or a graph format. [default: from the content]")] = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
    model: options.Model = None,
    critic: Critic = None,
    precision: options.Precision = "auto",
    device: options.Device = "auto",
) -> None:
    """Grow a knowledge base of scored edges from seeds. Run it again to resume.

    \b
    gumption grow terms.txt -o terms.kb
    gumption grow seed.tsv -o graph.kb --hops 2 --budget 500
    """
    from gumption.knowledge.growing.run import grow
    from gumption.knowledge.model import load

    loaded = load(model, precision=precision, device=device, critic=critic)
    with progress("nodes") as report:
        result = grow(
            seed, output, model=loaded, hops=hops, min_plausibility=min_plausibility,
            min_probability=min_probability, budget=budget, k=k, relations=relations, column=column,
            format=format, overwrite=overwrite, progress=report,
        )  # fmt: skip
    show_summary(result, output, json=json)


def query(
    file: File,
    subject: Annotated[str | None, Option("-s", "--subject", "--topic", metavar="S")] = None,
    relation: Annotated[str | None, Option("-r", "--relation", "--property", metavar="R")] = None,
    object_: Annotated[str | None, Option("--object", "--vehicle", metavar="O")] = None,
    search: Annotated[
        str | None, Option(metavar="WORDS", help="Words of the subject or of the object.")
    ] = None,
    origins: Annotated[
        list[str] | None, Option("--origin", help="seed, stated, new_edge or new_node; repeat for more.")
    ] = None,
    min_plausibility: MinPlausibility = None,
    rejected: Rejected = False,
    limit: Annotated[
        int | None, Option("-n", "--limit", help=f"[default: {_SCREEN}; with --json, none]")
    ] = None,
    sentences: Annotated[
        bool, Option("--sentences", help="Add the sentences that an edge came from.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Look edges up, best first. Letter case, articles and number do not matter.

    \b
    gumption query graph.kb --subject "a dog" --relation IsA
    gumption query graph.kb --search "snow shovel" --min-plausibility 0.9 --json
    """
    graph, cut = _open(file), limit is None and not json
    edges = graph.edges(
        subject, relation, object_, search=search, origins=origins or None,
        min_plausibility=min_plausibility, rejected=rejected, limit=_SCREEN if cut else limit,
    )  # fmt: skip
    count = show_edges(graph, edges, json=json, sentences=sentences)
    if cut and count == _SCREEN:
        log.info("These are the first %d; --limit shows more.", count)
    if not count and limit != 0:
        hidden = graph.query(
            subject, relation, object_, search=search, origins=origins or None, rejected=True, limit=1
        )
        log.info("No edges match%s.", ", but --rejected shows some that fall short" if hidden else "")
        if relation is not None and not graph.query(relation=relation, rejected=True, limit=1):
            log.info(
                "The file has no such %s. It has: %s",
                graph.kind.roles[1],
                printable(", ".join(graph.relations), 400),
            )


def neighbors(
    file: File,
    node: Annotated[str, Argument(metavar="NODE")],
    hops: Annotated[int, Option(help="How many edges away to look.")] = 1,
    limit: Annotated[int, Option("-n", "--limit", help="At most this many edges.")] = 100,
    min_plausibility: MinPlausibility = None,
    rejected: Rejected = False,
    json: options.Json = False,
) -> None:
    """Show the best edges around a node, nearest first.

    \b
    gumption neighbors graph.kb dog --hops 2
    """
    graph = _open(file)
    edges = graph.neighbors(
        node, hops=hops, limit=limit, min_plausibility=min_plausibility, rejected=rejected
    )
    if not show_edges(graph, edges, json=json):
        _explain_nothing(graph, "It has no edges that are kept.", node)


def paths(
    file: File,
    start: Annotated[str, Argument(metavar="START")],
    end: Annotated[str, Argument(metavar="END")],
    k: Annotated[int, Option("-k", help="How many paths.")] = 3,
    max_edges: Annotated[int, Option(help="The longest path.")] = 4,
    directed: Annotated[bool, Option("--directed", help="Go only from subject to object.")] = False,
    min_plausibility: MinPlausibility = None,
    json: options.Json = False,
) -> None:
    """Find the most plausible paths between two nodes.

    \b
    gumption paths graph.kb dog kitchen
    """
    graph = _open(file)
    routes = graph.paths(
        start, end, k=k, max_edges=max_edges, directed=directed, min_plausibility=min_plausibility
    )
    show_routes(graph, routes, json=json)
    if not routes:
        _explain_nothing(graph, f"No path of up to {max_edges} edges was found.", start, end)


def summary(file: File, json: options.Json = False) -> None:
    """Report what a knowledge base holds, and what each threshold would keep.

    \b
    gumption summary graph.kb
    """
    show_summary(_open(file).summary(), file, json=json)


def threshold(
    file: File,
    plausibility: Annotated[float, Argument(metavar="P", help="From 0 to 1.")],
    json: options.Json = False,
) -> None:
    """Change which edges a knowledge base keeps. No model runs, and nothing is deleted.

    \b
    gumption threshold graph.kb 0.9
    """
    _open(file).set_threshold(plausibility)
    summary(file, json)


def export(
    file: File,
    output: Annotated[
        str, Option("-o", "--output", metavar="OUT", help="A file, whose extension sets the format; or -.")
    ],
    format: Annotated[
        str | None,
        Option(help="tsv, csv, jsonl, parquet, kgtk, conceptnet, rdf, graphml, neo4j or sentences."),
    ] = None,
    min_plausibility: MinPlausibility = None,
    rejected: Rejected = False,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Write a knowledge base for other tools, or as plain sentences.

    \b
    gumption export graph.kb -o graph.parquet
    gumption export graph.kb -o facts.txt --min-plausibility 0.9
    """
    count = _open(file).export(
        output, format=format, min_plausibility=min_plausibility, rejected=rejected, overwrite=overwrite
    )
    if output != "-":
        log.info("Wrote %s edges to %s.", f"{count:,}", output)
        if json:
            print_json({"edges": count, "output": output})


def import_(
    graphs: Graphs,
    output: Output,
    format: Annotated[str | None, Option(help="The graph format. [default: from the content]")] = None,
    language: Annotated[str, Option(help="Whose edges to take from ConceptNet 5 and KGTK files.")] = "en",
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Make a knowledge base from graph files.

    \b
    gumption import assertions.csv.gz -o conceptnet.kb
    """
    from gumption.graph.store import Graph

    def report(rows: int) -> None:
        log.info("%s rows read", f"{rows:,}")

    graph = Graph.create(
        output, *graphs, format=format, language=language, overwrite=overwrite, progress=report
    )
    _written(graph, output, json)


def _combining(operation: Literal["union", "intersection", "difference"], which: str) -> Callable[..., None]:
    def command(
        graphs: Graphs, output: Output, overwrite: options.Overwrite = False, json: options.Json = False
    ) -> None:
        from gumption.graph.store import combine_graphs

        _written(combine_graphs(operation, graphs, output, overwrite=overwrite), output, json)

    command.__doc__ = f"Write the edges {which}.\n\n\b\ngumption {operation} mine.kb theirs.tsv -o result.kb"
    return command


def _open(file: Path) -> "Graph":
    from gumption.graph.database import UNFINISHED
    from gumption.graph.store import Graph

    graph = Graph.open(file)
    if not graph.meta("finished"):
        log.warning(UNFINISHED, file)
    return graph


def _written(graph: "Graph", output: Path, json: bool) -> None:
    log.info("Wrote %s edges to %s.", f"{(count := len(graph)):,}", output)
    if json:
        print_json({"edges": count, "output": str(output)})


def _explain_nothing(graph: "Graph", otherwise: str, *nodes: str) -> None:
    absent = [f'"{printable(node, 60)}"' for node in nodes if not graph.spellings(node)]
    log.info(
        f"There is no node {' or '.join(absent)}; `gumption query --search` finds words."
        if absent
        else otherwise
    )
