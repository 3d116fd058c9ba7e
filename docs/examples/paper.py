"""A whole results section from a folder of masks and predictions.

Usage: python paper.py RESULTS OUT, and then pdflatex results.tex in OUT.
"""

import sys
from pathlib import Path

import evaluator

DOCUMENT = r"""\documentclass[twocolumn]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,colortbl,xcolor}
\begin{document}
\section{Results}
Tables~\ref{tab:comparison}, \ref{tab:ablation}, \ref{tab:slices} and~\ref{tab:tests} have the scores.
\input{main}\input{ablation}\input{sizes}\input{tests}
\begin{figure}\includegraphics{curves}\caption{Precision and recall.}\end{figure}
\begin{figure}\includegraphics{trend}\caption{Scores by object size.}\end{figure}
\begin{figure*}\includegraphics{examples}\caption{Predictions, with a close-up beneath each.}\end{figure*}
\end{document}
"""

results, out = map(Path, sys.argv[1:])
run = evaluator.evaluate(results)
# Here the three best methods stand in for your own and its variants.
scores = run.summary().groupby("method").s.mean().sort_values()
*_, baseline, variant, ours = scores.index
first = run.datasets[0]
shared = {"ours": ours, "names": {ours: ours + r"$_{\mathrm{ours}}$"}, "maths": True}
columns = {"metrics": "s,f_max,mae", "rename_column": [r"f_max=max $F_\beta$"]}

run.export(out / "main.tex", gains=True, **shared)
run.export(out / "ablation.tex", method=[baseline, variant, ours], difference_from=baseline, **shared, **columns)
run.export(out / "sizes.tex", table="slices", by="size", **shared, **columns)
run.export(out / "tests.tex", table="tests", metrics="s,mae", **shared)
run.export(out / "curves.pdf", figure="pr", dataset=first, scores=True, width="one", **shared, **columns)
run.export(out / "trend.pdf", figure="trend", dataset=first, width="one", **shared)
rows = ["Best", "Median", "Worst"]
run.export(out / "examples.pdf", figure="qualitative", dataset=first, row_name=rows, inset=True, **shared)
(out / "results.tex").write_text(DOCUMENT)
