"""A methods sheet, as it is stored with a run. Its cells stay text, so that it can be given back as typed."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from evaluator.inputs.formats.numbers import NO_NUMBER, ambiguous_number, plain_spelling, value_of
from evaluator.inputs.names import fold

YES = frozenset({"yes", "y", "true", "✓", "✔", "✔️", "√", "☑", "✅"})
NO = frozenset({"no", "n", "false", "✗", "✘", "×", "❌"})
_CITE_KEYS = re.compile(r"[A-Za-z0-9_:./+-]+(, ?[A-Za-z0-9_:./+-]+)*")
_QUANTITY = re.compile(r"(.*?[\d%])\s*([A-Za-z]*)")


@dataclass(frozen=True)
class SheetRow:
    method: str
    label: str = ""
    cite: str = ""
    group: str = ""
    is_ours: bool = False
    facts: dict[str, str] = field(default_factory=dict)
    quoted: dict[str, dict[str, str]] = field(default_factory=dict)  # by dataset and key, with a decimal point


def is_cite_key(text: str) -> bool:
    return bool(_CITE_KEYS.fullmatch(text))


@dataclass(frozen=True)
class Sheet:
    rows: tuple[SheetRow, ...] = ()
    facts: tuple[str, ...] = ()  # their headings, in order
    quoted_columns: tuple[tuple[str, str], ...] = ()  # by dataset and key, also those that are still empty

    def _cells(self, fact: str) -> dict[str, str]:
        cells = {row.method: row.facts.get(fact, "") for row in self.rows}
        return {method: cell for method, cell in cells.items() if cell and fold(cell) not in NO_NUMBER}

    def ticks(self, fact: str) -> dict[str, bool] | None:
        """By method, if the column says only yes or no. An x means yes unless another word does."""
        words = {method: fold(cell) for method, cell in self._cells(fact).items()}
        if not words or not set(words.values()) <= {*YES, *NO, "x"}:
            return None
        yes = YES if YES.intersection(words.values()) else {"x"}
        return {method: word in yes for method, word in words.items()}

    def numbers(self, fact: str) -> dict[str, float] | None:
        """By method, if the column holds numbers of one unit, such as 24.5M and 88M."""
        numbers, units, digits = {}, set(), []
        for method, cell in self._cells(fact).items():
            quantity = _QUANTITY.fullmatch(cell)
            spelling = quantity and plain_spelling(quantity[1])
            if not (quantity and spelling):
                return None
            numbers[method] = value_of(spelling)
            units.add(quantity[2])
            digits.append(quantity[1])
        is_unclear = any("," in text for text in digits) and ambiguous_number(digits)
        return numbers if len(units) == 1 and not is_unclear else None

    @property
    def numeric_facts(self) -> list[str]:
        return [fact for fact in self.facts if self.numbers(fact)]

    def without(self, methods: Collection[str]) -> "Sheet":
        return replace(self, rows=tuple(row for row in self.rows if row.method not in methods))

    def followed_by(self, other: "Sheet", datasets: Mapping[str, str]) -> "Sheet":
        """With the other's rows for further methods. `datasets` has the names that its datasets go by here."""
        added = [
            replace(row, quoted={datasets.get(dataset, dataset): scores for dataset, scores in row.quoted.items()})
            for row in other.without({row.method for row in self.rows}).rows
        ]
        facts = dict.fromkeys([*self.facts, *other.facts])
        columns = [*self.quoted_columns, *((datasets.get(name, name), key) for name, key in other.quoted_columns)]
        return Sheet((*self.rows, *added), tuple(facts), tuple(dict.fromkeys(columns)))
