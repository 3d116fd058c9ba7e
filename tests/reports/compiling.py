"""Compiling an exported table."""

import re
import subprocess

from tests.support import need, need_tex_file


def compiled_text(table, tmp_path):
    """Compile a table as pasted, with the packages that its comment names."""
    packages = re.match(r"% Needs (.*)", table)[1]
    for package in re.search(r"{(.*)}", packages)[1].split(","):
        need_tex_file(f"{package}.sty")
    if "CJK" in packages:
        need_tex_file("gbsnu4e.tfm")  # The font is packaged apart from CJKutf8.
    source = f"\\documentclass[twocolumn]{{article}}\n{packages}\n\\begin{{document}}\n"
    source += f"Text.\n{table}\n\\end{{document}}\n"
    (tmp_path / "paper.tex").write_text(source, "utf-8")
    done = subprocess.run(
        [need("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"],
        cwd=tmp_path,
        capture_output=True,
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout[-1500:]
    return subprocess.check_output([need("pdftotext"), "-layout", "paper.pdf", "-"], cwd=tmp_path, encoding="utf-8")


def font_sizes(tmp_path):
    """In points, by word, on the pages that `compiled_text` made."""
    page = subprocess.check_output(
        [need("pdftohtml"), "-xml", "-zoom", "3", "-stdout", "paper.pdf"], cwd=tmp_path, text=True
    )
    sizes = {font: int(size) / 3 for font, size in re.findall(r'<fontspec id="(\d+)" size="(\d+)"', page)}
    return {re.sub("<.*?>", "", text): sizes[font] for font, text in re.findall(r'font="(\d+)">(.*?)</text>', page)}
