"""The control that overrules the detected encoding."""

from evaluator.ui.kit import widgets

_ENCODINGS = {
    "": "Detect",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (cp1252)",
    "cp850": "Western European, in a zip (cp850)",
    "mac-roman": "Western European, old Mac",
    "cp1250": "Central European (cp1250)",
    "cp852": "Central European, in a zip (cp852)",
    "cp1251": "Cyrillic (cp1251)",
    "cp866": "Cyrillic, in a zip (cp866)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1256": "Arabic (cp1256)",
    "gb18030": "Simplified Chinese (GBK)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (cp949)",
}


def choose_encoding(name: str) -> str | None:
    """None asks for detection."""
    about = "Choose one if names or values come out garbled."
    return widgets.select("Encoding", name, list(_ENCODINGS), "", _ENCODINGS.__getitem__, help=about) or None
