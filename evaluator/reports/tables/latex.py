"""The leaderboard as a booktabs table."""

import re
import unicodedata

from evaluator.analysis.leaderboard import Leaderboard
from evaluator.metrics.registry import Metric
from evaluator.reports.models.provenance import protocol_sentence, provenance_line
from evaluator.reports.options import ExportOptions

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

    def one(character: str) -> str:
        if character in _ESCAPES:
            return _ESCAPES[character]
        return character if _BUILT_IN.match(character) or _CJK.match(character) else f"U+{ord(character):04X}"

    escaped = "".join(map(one, " ".join(unicodedata.normalize("NFC", text).split())))
    escaped = re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # no ligatures
    return _CJK.sub(lambda run: rf"\begin{{CJK}}{{UTF8}}{{gbsn}}{run[0]}\end{{CJK}}", escaped)


def _heading(metric: Metric) -> str:
    arrow = r"\uparrow" if metric.higher_is_better else r"\downarrow"
    return f"${metric.latex}{{{arrow}}}$"


def _cell(board: Leaderboard, dataset: str, method: str, metric: Metric, options: ExportOptions) -> str:
    text = board.text(dataset, method, metric, options.leading_zero).replace("-", "$-$")
    if not text:
        return "--"
    coverage = board.coverage[dataset, method]
    marked = {1: rf"\textbf{{{text}}}", 2: rf"\underline{{{text}}}"}.get(
        board.place(dataset, method, metric) or 0, text
    )
    return marked + (r"\rlap{$^\dagger$}" if coverage.n < coverage.expected else "")


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _methods_as_rows(board: Leaderboard, options: ExportOptions) -> tuple[str, list[str]]:
    width = len(board.metrics)
    lines = [
        _row(["", *(rf"\multicolumn{{{width}}}{{c}}{{{escape(dataset)}}}" for dataset in board.datasets)]),
        " ".join(rf"\cmidrule(lr){{{2 + i * width}-{1 + (i + 1) * width}}}" for i in range(len(board.datasets))),
        _row(["Method", *(_heading(metric) for _ in board.datasets for metric in board.metrics)]),
        r"\midrule",
    ]
    for method in board.methods:
        cells = [
            _cell(board, dataset, method, metric, options) for dataset in board.datasets for metric in board.metrics
        ]
        lines.append(
            (r"\rowcolor[gray]{0.92} " if method == options.ours else "") + _row([escape(options.name(method)), *cells])
        )
    return "l" + "c" * width * len(board.datasets), lines


def _methods_as_columns(board: Leaderboard, options: ExportOptions) -> tuple[str, list[str]]:
    lines = [_row(["Dataset", "Metric", *(escape(options.name(method)) for method in board.methods)])]
    for dataset in board.datasets:
        lines.append(r"\midrule")
        for index, metric in enumerate(board.metrics):
            cells = [_cell(board, dataset, method, metric, options) for method in board.methods]
            lines.append(_row(["" if index else escape(dataset), _heading(metric), *cells]))
    return "ll" + "".join(r">{\columncolor[gray]{0.92}}c" if m == options.ours else "c" for m in board.methods), lines


def latex_table(board: Leaderboard, options: ExportOptions) -> str:
    columns, lines = (_methods_as_columns if options.transpose else _methods_as_rows)(board, options)
    caption = [r"Quantitative comparison. The best result is in \textbf{bold}, the second best \underline{underlined}."]
    if differences := board.results.view_in_words():
        caption.append(escape(f"Options: {'; '.join(differences)}."))
    if any(coverage.n < coverage.expected for coverage in board.coverage.values()):
        caption.append(r"$^\dagger$Incomplete.")
    caption += map(escape, board.footnotes(options.name))
    float_kind = "table*" if columns.count("c") > 7 and options.width == "two" else "table"
    body = "\n".join(
        [
            rf"\begin{{{float_kind}}}[t]",
            r"\centering",
            rf"\caption[Quantitative comparison]{{{' '.join(caption)}}}",
            r"\label{tab:comparison}",
            r"\smallskip",
            r"\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\end{{{float_kind}}}",
        ]
    )
    packages = [
        "booktabs",
        "graphicx",
        *["colortbl"] * (options.ours in board.methods),
        *["CJKutf8"] * ("{CJK}" in body),
    ]
    comments = [
        rf"Needs \usepackage{{{','.join(packages)}}}",
        " ".join(protocol_sentence(board.results).split()),
        provenance_line(board.results),
    ]
    return "".join(f"% {comment}\n" for comment in comments) + body + "\n"
