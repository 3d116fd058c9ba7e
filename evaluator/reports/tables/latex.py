"""A paper's table in LaTeX, with booktabs."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from evaluator.advice import worded
from evaluator.errors import InputError
from evaluator.inputs.sheets.sheet import is_cite_key
from evaluator.metrics.metric import Metric
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.page_fit import Block, PageFit, fit_table
from evaluator.reports.models.paper import COLOURS, RGB, WORSE, Line, PaperTable, Score
from evaluator.reports.models.provenance import protocol_sentence, provenance_line
from evaluator.reports.options import BOARD_TABLES, ExportOptions
from evaluator.reports.tables.latex_text import escape

_SIGNS = {"†": r"\dagger", "‡": r"\ddagger", "§": r"\S", "*": "*", WORSE: r"\bigtriangledown"}
_SHADE = "[gray]{0.92}"
# Each package, with the text that shows a table's need of it.
_PACKAGES = {
    "booktabs": r"\toprule", "graphicx": r"\resizebox", "colortbl": _SHADE, "xcolor": r"\textcolor",
    "amssymb": r"\checkmark", "CJKutf8": "{CJK}",
}  # fmt: skip


def _heading(metric: Metric, maths: bool) -> str:
    arrow = r"\uparrow" if metric.higher_is_better else r"\downarrow"
    return (
        f"${metric.latex}{{{arrow}}}$"
        if metric.latex
        else escape(metric.label, maths) + (f"${arrow}$" if metric.of_class is None else "")
    )


def _signs(signs: str) -> str:
    commands = [_SIGNS[sign] for sign in signs]
    return f"$^{commands[0]}$" if len(commands) == 1 else f"$^{{{''.join(commands)}}}$" if signs else ""


def _placed(text: str, place: int | None, is_coloured: bool) -> str:
    if not is_coloured:
        return {1: rf"\textbf{{{text}}}", 2: rf"\underline{{{text}}}"}.get(place or 0, text)
    if place not in COLOURS:
        return text
    return rf"\textcolor[HTML]{{{RGB[COLOURS[place]]}}}{{\textbf{{{text}}}}}"


def _score(score: Score, is_coloured: bool) -> str:
    if not score.text:
        return "--"
    text = _placed(score.text.replace("-", "$-$"), score.place, is_coloured)
    if score.spread:
        spread = score.spread.replace("-", "$-$").replace("±", r"$\pm$").replace("<", "$<$")
        return rf"{text}{_signs(score.signs)}\,{{\footnotesize {spread}}}"
    return rf"{text}\rlap{{{_signs(score.signs)}}}" if score.signs else text


def _label(line: Line, maths: bool) -> str:
    citation = rf"~\cite{{{line.cite}}}" if is_cite_key(line.cite) else f" {escape(line.cite)}".rstrip()
    return escape(line.label, maths) + _signs(line.signs) + citation


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _spanning(spans: Sequence[tuple[str, int]], before: int, maths: bool) -> list[str]:
    """A row of headings that span columns, and the rules under them."""
    cells, rules, first = [""] * before, [], before + 1
    for name, count in spans:
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(name, maths)}}}")
        rules += [rf"\cmidrule(lr){{{first}-{first + count - 1}}}"] if name else []
        first += count
    return [_row(cells), " ".join(rules)]


def _block_of_columns(table: PaperTable, block: Block) -> Iterator[str]:
    facts = table.facts if block.has_facts else ()
    width = 1 + len(facts) + len(block.slots)
    yield rf"\begin{{tabular}}{{l{'c' * (width - 1)}}}"
    yield r"\toprule"
    yield from _spanning(table.spans(block.slots), 1 + len(facts), table.has_maths)
    yield _row(
        [
            "Method",
            *(escape(fact, table.has_maths) for fact in facts),
            *(_heading(column.metric, table.has_maths) for _, column in block.slots),
        ]
    )
    for name, lines in table.groups:
        yield r"\midrule"
        is_said_by_its_line = [line.label for line in lines] == [name]
        if name and not is_said_by_its_line:
            yield rf"\multicolumn{{{width}}}{{l}}{{\textit{{{escape(name, table.has_maths)}}}}} \\"
        for line in lines:
            scores = (_score(line.scores[slot], table.is_coloured) for slot in block.slots)
            row = _row([_label(line, table.has_maths), *map(escape, line.facts[: len(facts)]), *scores])
            yield rf"\rowcolor{_SHADE} {row}" if line.is_ours else row


def _block_of_methods(table: PaperTable, block: Block) -> Iterator[str]:
    lines = block.lines

    def row(heads: list[str], cells: Sequence[str]) -> str:
        shaded = [
            rf"\cellcolor{_SHADE}{cell}" if line.is_ours else cell for line, cell in zip(lines, cells, strict=True)
        ]
        return _row([*heads, *shaded])

    names = [name for line in lines for name, members in table.groups if any(line is member for member in members)]
    yield rf"\begin{{tabular}}{{ll{'c' * len(lines)}}}"
    yield r"\toprule"
    if any(names):
        yield from _spanning([(name, len(list(run))) for name, run in groupby(names)], 2, table.has_maths)
    yield row(["Dataset", "Metric"], [_label(line, table.has_maths) for line in lines])
    for index, fact in enumerate(table.facts):
        yield row([escape(fact), ""], [escape(line.facts[index]) for line in lines])
    for slot in table.slots:
        dataset, column = slot
        is_first = column is table.board.columns[0]
        yield from [r"\midrule"] if is_first else []
        heads = [
            escape(table.dataset_labels[dataset], table.has_maths) if is_first else "",
            _heading(column.metric, table.has_maths),
        ]
        yield row(heads, [_score(line.scores[slot], table.is_coloured) for line in lines])


def _tabulars(table: PaperTable, fit: PageFit, transpose: bool) -> Iterator[str]:
    """All at one scale. One that is too wide even so, as in a narrower style, shrinks to the line."""
    for index, block in enumerate(fit.blocks):
        yield from [r"\par\smallskip"] if index else []
        yield rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{\scalebox{{{fit.scale:g}}}{{%"
        yield from (_block_of_methods if transpose else _block_of_columns)(table, block)
        yield r"\bottomrule"
        yield r"\end{tabular}}}"


def _note(text: str, maths: bool) -> str:
    return _signs(text[0]) + escape(text[1:], maths) if text[0] in _SIGNS else escape(text, maths)


def _caption(table: PaperTable) -> str:
    parts = [escape(table.caption, table.has_maths)]
    if table.board.has_places and table.is_coloured:
        first, second, third = (_placed(colour, place, True) for place, colour in COLOURS.items())
        parts.append(f"The best three results are in {first}, {second} and {third}.")
    elif table.board.has_places:
        parts.append(r"The best result is in \textbf{bold}, the second best \underline{underlined}.")
    parts += (_note(note, table.has_maths) for note in table.notes)
    if table.board.guesses:
        parts.append(r"\textbf{Check before publishing:} these scores rest on a guess about which files to pair.")
    return " ".join(parts)


def _float(table: PaperTable, fit: PageFit, options: ExportOptions) -> str:
    label = options.label or table.label
    if not is_cite_key(label) or "," in label:
        raise InputError(f"A LaTeX label has letters, digits and _:./+- only, not {label!r}.")
    environment = "table*" if fit.spans_both_columns else "table"
    return "\n".join(
        [
            rf"\begin{{{environment}}}[t]",
            r"\centering",
            rf"\caption[{escape(table.caption.removesuffix('.'), table.has_maths)}]{{{_caption(table)}}}",
            rf"\label{{{label}}}",
            r"\smallskip",
            r"\setlength{\tabcolsep}{3pt}",
            *_tabulars(table, fit, options.transpose),
            rf"\end{{{environment}}}",
        ]
    )


def latex_file(contents: Contents) -> str:
    options = contents.options
    if options.table not in BOARD_TABLES:
        raise InputError(f"LaTeX is for {', '.join(BOARD_TABLES)}. Export the {options.table} table as CSV or JSON.")
    table = contents.paper_table
    fit = fit_table(table, options)
    source = _float(table, fit, options)
    comments = [
        rf"Needs \usepackage{{{','.join(package for package, sign in _PACKAGES.items() if sign in source)}}}",
        protocol_sentence(contents.results, contents.keys),
        *(f"Guess: {worded(text)}" for text in table.board.guesses),
        *(f"Warning: {text}" for text in [*fit.warnings, *table.board.disagreements]),
    ]
    lines = [*(" ".join(comment.split()) for comment in comments), provenance_line(contents.results)]
    return "".join(f"% {line}\n" for line in lines) + source + "\n"
