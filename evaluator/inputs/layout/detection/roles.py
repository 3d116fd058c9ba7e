"""Whether files that pair with the masks are predictions, photos or neither."""

from dataclasses import dataclass, field

from evaluator.inputs.files.listing import Role
from evaluator.inputs.layout.appearance import Look, Peek
from evaluator.inputs.layout.detection.affixes import EXACT, Affixes, Match, Matches
from evaluator.inputs.layout.detection.series import File, Series, by_extension, look_of
from evaluator.inputs.layout.detection.vocabulary import Hint, meaning


@dataclass(eq=False)
class Variant:
    """The files of one folder that have the same affixes and the same role."""

    series: Series
    affixes: Affixes
    role: Role
    matches: list[Match]
    by_colour: bool = False  # Nothing but their colours says that they are photos.
    extras: list[Match] = field(default_factory=list)
    strays: list[File] = field(default_factory=list)

    def bare(self, stem: str) -> str:
        prefix, suffix = self.affixes
        fits = stem.casefold().startswith(prefix) and stem.casefold().endswith(suffix)
        return stem[len(prefix) : len(stem) - len(suffix)] if fits else stem

    @property
    def affix_label(self) -> str:
        """The affixes as the files spell them, without separators."""
        stem, (prefix, suffix) = self.matches[0].file.stem, self.affixes
        parts = (
            stem[: len(prefix)].rstrip("-_. "),
            stem[len(stem) - len(suffix) :].lstrip("-. ").removeprefix("_"),
        )
        return "_".join(filter(None, parts))


def _folder_hint(rest: tuple[str, ...], given: bool) -> tuple[Hint | None, bool]:
    """What the deepest telling folder says, and whether a folder above it says "predictions"."""
    hint: Hint | None = None
    among_results, previous = given, False
    for name in rest[given:]:
        said = meaning(name)
        if said.hint == "prediction":
            hint, among_results = "prediction", True
        elif said.plain and said.hint and not previous:  # Right under pred/ stand the methods.
            hint = said.hint
        elif said.hint == "photo" and not among_results and meaning(name.replace("_", "-").split("-")[-1]).plain:
            hint = "photo"  # DUTS-TE-Image
        previous = said.says("prediction")
    return hint, among_results


class Roles:
    def __init__(self, peek: Peek, masks_given: bool) -> None:
        self._peek, self._masks_given = peek, masks_given
        self._looks: dict[tuple[object, ...], Look | None] = {}

    def _is_photo(self, kind: tuple[object, ...], files: list[File]) -> bool:
        # One look serves all clips of a method.
        if self._looks.get(kind) is None:
            self._looks[kind] = look_of(files, self._peek)
        return self._looks[kind] == Look.PHOTO

    def _role(
        self, series: Series, rest: tuple[str, ...], affixes: Affixes, files: list[File], mixed: bool
    ) -> tuple[Role, bool]:
        source = series.source
        if source.role == "photo":
            return ("ignored" if _folder_hint(rest, False)[0] in ("truth", "mask", "other") else "photo"), False
        hint, among_results = _folder_hint(rest, source.role == "prediction")
        affix = meaning("".join(affixes))
        if hint == "other" or affix.says("other") or (affix.says("truth") and mixed):
            return "ignored", False
        if (hint == "truth" and self._masks_given) or (source.role == "mask" and hint != "photo" and not mixed):
            return "ignored", False
        if affix.says("photo") and mixed:
            return "photo", False
        if hint == "photo" and not among_results and (affixes == EXACT or not mixed):
            return "photo", False
        may_be_photo = hint == "photo" or mixed or not among_results
        if may_be_photo and self._is_photo((id(source), rest, affixes, files[0].extension), files):
            return "photo", hint != "photo" and not mixed
        return ("ignored" if source.role == "mask" else "prediction"), False

    def variants(self, series: Series, rest: tuple[str, ...], matches: Matches, beside_masks: bool) -> list[Variant]:
        variants: dict[tuple[Affixes, Role], Variant] = {}
        for affixes, members in matches.variants.items():
            parts = by_extension([member.file for member in members])
            mixed = beside_masks or len(parts) > 1 or len(matches.variants) > 1
            for files in parts:
                role, by_colour = self._role(series, rest, affixes, files, mixed)
                extensions = {file.extension for file in files}
                variant = variants.setdefault((affixes, role), Variant(series, affixes, role, [], by_colour))
                variant.matches += [member for member in members if member.file.extension in extensions]
        found = list(variants.values())
        predictions = [variant for variant in found if variant.role == "prediction"]
        exact, strays = variants.get((EXACT, "prediction")), list(matches.strays)
        lone = [match.file for match in matches.lone]
        if exact and 2 * len(exact.matches) >= max(len(variant.matches) for variant in predictions):
            exact.extras = [match for variant in predictions if variant is not exact for match in variant.matches]
            exact.extras, lone = exact.extras + matches.lone, []
            found = [variant for variant in found if variant is exact or variant.role != "prediction"]
        elif exact:
            found.remove(exact)
            strays += [match.file for match in exact.matches]
        # A file without a mask is reported with the variant that it is named like.
        by_fit = sorted(found, key=lambda variant: (-len("".join(variant.affixes)), variant.role != "prediction"))
        for file in strays + lone:
            stem = file.stem.casefold()
            fitting = (v for v in by_fit if stem.startswith(v.affixes[0]) and stem.endswith(v.affixes[1]))
            next(fitting, by_fit[0]).strays.append(file)
        return found
