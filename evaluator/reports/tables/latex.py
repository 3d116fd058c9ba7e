"""The leaderboard as a booktabs table."""

import re
import unicodedata

from evaluator.analysis.leaderboard import Column, Leaderboard
from evaluator.errors import InputError
from evaluator.metrics.metric import Metric
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.provenance import protocol_sentence, provenance_line
from evaluator.reports.options import ExportOptions
from evaluator.results.methods import Method

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi "
    "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_ESCAPES = (
    {character: f"\\{character}" for character in "_%&#${}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # These would be read as arguments of \\.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    | {"≤": r"$\le$", "≥": r"$\ge$", "−": "$-$", "∗": "$*$"}
    | {
        unicodedata.lookup(
            f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.upper().replace('MB', 'M')}"
        ): f"$\\{name}$"
        for name in _GREEK.split()
    }
)
_CJK = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]+")
# pdfLaTeX's default fonts cover these without a package.
_BUILT_IN = re.compile(r"[ -~¡-ª¬-ºÀ-ÏÑ-Ýß-ïñ-ýÿĆćČčŁłŃńŒœŘřŚśŠšŹ-ž–—‘’“”†‡…™]")


def escape(text: str) -> str:
    """Text that prints as typed. A character that pdfLaTeX has no font for prints as its code point."""

    def spelled(character: str) -> str:
        if character in _ESCAPES:
            return _ESCAPES[character]
        return character if _BUILT_IN.match(character) or _CJK.match(character) else f"U+{ord(character):04X}"

    escaped = "".join(map(spelled, " ".join(unicodedata.normalize("NFC", text).split())))
    escaped = re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # no ligatures
    return _CJK.sub(lambda run: rf"\begin{{CJK}}{{UTF8}}{{gbsn}}{run[0]}\end{{CJK}}", escaped)


def _heading(metric: Metric) -> str:
    arrow = r"\uparrow" if metric.higher_is_better else r"\downarrow"
    return f"${metric.latex}{{{arrow}}}$"


def _cell(board: Leaderboard, dataset: str, method: Method, column: Column) -> str:
    row = board.rows.get((dataset, method.name))
    if row is None or not (entry := row.entries[column.metric.key]).text:
        return "--"
    text = entry.text.replace("-", "$-$")
    marked = {"best": rf"\textbf{{{text}}}", "second": rf"\underline{{{text}}}", None: text}[entry.mark]
    return marked + r"\rlap{$^\dagger$}" if row.coverage.lacks_images else marked


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _methods_as_rows(board: Leaderboard) -> tuple[str, list[str]]:
    """The column specification, and the lines between the rules."""
    width = len(board.columns)
    places = [(dataset, column) for dataset in board.datasets for column in board.columns]
    lines = [
        _line(["", *(rf"\multicolumn{{{width}}}{{c}}{{{escape(dataset)}}}" for dataset in board.datasets)]),
        " ".join(rf"\cmidrule(lr){{{first}-{first + width - 1}}}" for first in range(2, 2 + len(places), width)),
        _line(["Method", *(_heading(column.metric) for _, column in places)]),
        r"\midrule",
    ]
    for method in board.methods:
        line = _line([escape(method.label), *(_cell(board, dataset, method, column) for dataset, column in places)])
        lines.append(rf"\rowcolor[gray]{{0.92}} {line}" if method.is_ours else line)
    return "l" + "c" * len(places), lines


def _methods_as_columns(board: Leaderboard) -> tuple[str, list[str]]:
    lines = [_line(["Dataset", "Metric", *(escape(method.label) for method in board.methods)])]
    for dataset in board.datasets:
        lines.append(r"\midrule")
        for column in board.columns:
            name = escape(dataset) if column is board.columns[0] else ""
            cells = [_cell(board, dataset, method, column) for method in board.methods]
            lines.append(_line([name, _heading(column.metric), *cells]))
    columns = [r">{\columncolor[gray]{0.92}}c" if method.is_ours else "c" for method in board.methods]
    return "ll" + "".join(columns), lines


def _caption(board: Leaderboard) -> str:
    parts = [r"Quantitative comparison. The best result is in \textbf{bold}, the second best \underline{underlined}."]
    if board.view_options:
        parts.append(escape(f"Options: {'; '.join(board.view_options)}."))
    if any(row.coverage.lacks_images for row in board.rows.values()):
        parts.append(r"$^\dagger$Incomplete.")
    parts += map(escape, board.footnotes)
    if board.guesses:
        parts.append(r"\textbf{Check before publishing:} these scores rest on a guess about which files to pair.")
    return " ".join(parts)


def leaderboard_table(board: Leaderboard, options: ExportOptions) -> str:
    specification, lines = _methods_as_columns(board) if options.transpose else _methods_as_rows(board)
    is_wide = specification.count("c") > 7 and options.width == "two"
    environment = "table*" if is_wide else "table"
    return "\n".join(
        [
            rf"\begin{{{environment}}}[t]",
            r"\centering",
            rf"\caption[Quantitative comparison]{{{_caption(board)}}}",
            r"\label{tab:comparison}",
            r"\smallskip",
            r"\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{specification}}}",
            r"\toprule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\end{{{environment}}}",
        ]
    )


def latex_file(contents: Contents) -> str:
    if contents.options.table != "summary":
        raise InputError(f"LaTeX is for the summary. Export the {contents.options.table} table as CSV, JSON or Excel.")
    board = contents.leaderboard()
    table = leaderboard_table(board, contents.options)
    packages = ["booktabs", "graphicx"]
    if "color[gray]" in table:
        packages.append("colortbl")
    if "{CJK}" in table:
        packages.append("CJKutf8")
    comments = [
        rf"Needs \usepackage{{{','.join(packages)}}}",
        " ".join(protocol_sentence(contents.results).split()),
        *(" ".join(f"Guess: {text}".split()) for text in board.guesses),
        provenance_line(contents.results),
    ]
    return "".join(f"% {comment}\n" for comment in comments) + table + "\n"
