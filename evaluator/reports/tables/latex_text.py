"""Users' text in LaTeX."""

import re
import unicodedata

from evaluator.reports.models.maths import MATHS, check_maths

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi "
    "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_ESCAPES = (
    {character: f"\\{character}" for character in "_%&#${}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # These would be read as arguments of \\.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    | {"≤": r"$\le$", "≥": r"$\ge$", "−": "$-$", "∗": "$*$", "✓": r"\checkmark{}", "×": r"$\times$"}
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


def escape(text: str, maths: bool = False) -> str:
    """Text that prints as typed. A character that pdfLaTeX has no font for prints as its code point.

    With `maths`, what stands between dollar signs stays as it is.
    """
    if maths and (formulas := MATHS.findall(text)):
        check_maths(text)
        # Spaces beside a formula count, so each is held by a character that is then taken off.
        around = (escape(f".{part}.")[1:-1] for part in MATHS.split(text))
        return "".join(part + formula for part, formula in zip(around, [*formulas, ""], strict=True))

    def spelled(character: str) -> str:
        if character in _ESCAPES:
            return _ESCAPES[character]
        return character if _BUILT_IN.match(character) or _CJK.match(character) else f"U+{ord(character):04X}"

    escaped = "".join(map(spelled, " ".join(unicodedata.normalize("NFC", text).split())))
    escaped = re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # no ligatures
    return _CJK.sub(lambda run: rf"\begin{{CJK}}{{UTF8}}{{gbsn}}{run[0]}\end{{CJK}}", escaped)
