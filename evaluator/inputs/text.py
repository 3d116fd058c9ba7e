"""Reading the text files that users bring."""

from pathlib import Path

from evaluator.errors import InputError

_LARGEST = 64 << 20


def decode_text(data: bytes, name: str) -> str:
    try:
        text = data.decode("utf-8-sig")
        if "\0" not in text:
            return text
    except UnicodeDecodeError:
        pass
    from charset_normalizer import from_bytes

    # What Excel and Notepad write; among all encodings, short files are often mistaken.
    usual = ["utf_16", "utf_16_le", "cp1252", "gb18030", "cp932", "cp949", "cp1251", "cp1250"]
    best = from_bytes(data, cp_isolation=usual).best()
    if best is None:
        raise InputError(f"{name} is not a text file. Save it as UTF-8 text or CSV.")
    return str(best)


def read_text(path: Path) -> str:
    try:
        if path.is_file() and path.stat().st_size > _LARGEST:
            raise InputError(f"{path} is too large to be a list or a config.")
        if not path.is_file():
            raise InputError(f"{path}: There is no such file.")
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
