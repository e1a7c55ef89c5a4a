"""A study's report as text."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from gumption.cli.output import printable
from gumption.evaluation.review.report import StudyReport


def render(report: StudyReport) -> Iterator[str]:
    unsure = sum(rater.unsure for rater in report.raters)
    yield (
        f"{report.judged:,} of {report.items:,} sentences judged: {report.judgements:,} verdicts "
        f"({unsure:,} unsure) from {len(report.raters):,} rater(s)."
    )
    if report.precision:
        yield "\nPrecision in percent, with 95% intervals"
        yield from _precision(report)
        yield from _agreement(report)
    if report.comparisons:
        yield (
            f"\nDifferences in points. Pitman's test by subject, {report.permutations:,} permutations; "
            f"Holm-Bonferroni over {len(report.comparisons):,} test(s); * is significant at 0.05"
        )
        yield from _comparisons(report)


def _precision(report: StudyReport) -> Iterator[str]:
    cells = {
        (row.relation, row.system): f"{100 * row.precision:5.1f} ({100 * row.low:.0f}-{100 * row.high:.0f})"
        for row in report.precision
    }
    sizes = {row.system: f"{row.candidates:5,}" for row in report.precision if row.relation is None}
    relations = [*sorted({relation for relation, _ in cells if relation is not None}), None]
    rows = [[r or "All", *(cells.get((r, system), "    -") for system in report.systems)] for r in relations]
    counts = ["Candidates", *(sizes.get(system, "    0") for system in report.systems)]
    return _table([["", *report.systems], *rows, counts])


def _agreement(report: StudyReport) -> Iterator[str]:
    if (found := report.agreement) is None:
        yield "\nNo sentence has two raters yet, so there is no agreement to measure."
    else:
        beyond = "" if found.alpha is None else f"; Krippendorff's alpha {found.alpha:.2f}"
        yield f"\nAgreement on {found.items:,} sentences: {found.observed:.1%}{beyond}"
    rows = [
        [
            r.name,
            *(f"{n:,}" for n in (r.true, r.false, r.unsure)),
            "-" if r.agreement is None else f"{r.agreement:.0%}",
        ]
        for r in report.raters
    ]
    yield from _table([["Rater", "true", "false", "unsure", "agrees"], *rows])


def _comparisons(report: StudyReport) -> Iterator[str]:
    for (system, other), tests in groupby(report.comparisons, lambda each: (each.system, each.other)):
        rows = [
            [t.relation or "All", f"{100 * t.difference:+.1f}", f"{t.subjects:,}", f"{t.p:.5f}",
             f"{t.p_holm:.5f}" + " *" * t.significant]
            for t in tests
        ]  # fmt: skip
        yield f"\n{printable(system)} minus {printable(other)}"
        yield from _table([["", "difference", "subjects", "p", "Holm p"], *rows])


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
