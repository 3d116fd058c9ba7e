"""The methods of `Run` that add attributes and a methods sheet to it."""

from evaluator import workspace
from evaluator.api.opened import OpenRun
from evaluator.api.requests import PathLike
from evaluator.inputs.text import read_small_file


class AddedFiles:
    _opened: OpenRun

    def add_attributes(self, path: PathLike, *, encoding: str | None = None) -> str:
        """Store attributes of the images, to slice by with `subset="attribute:value"`.

        Parameters
        ----------
        path : path
            A CSV or .xlsx table with a column of image or sequence names and a column per attribute,
            or a list of names.
        encoding : str, optional
            That of a text file. By default it is detected.

        Returns
        -------
        str
            What was read: the encoding, a few values of each attribute, and names that match no image.

        Examples
        --------
        >>> _ = Path("light.csv").write_text("image,light\\nmeadow_01,dark\\nmeadow_02,bright")
        >>> run.add_attributes("light.csv").splitlines()[0]
        'Read light for 2 images.'
        """
        file = workspace.absolute(path)
        return self._opened.add_attributes(read_small_file(file), file.name, encoding, file).report

    def add_sheet(self, path: PathLike, *, encoding: str | None = None) -> str:
        """Store a methods sheet, in the place of any earlier one. Exports and pages then follow it.

        Parameters
        ----------
        path : path
            A CSV or .xlsx table with a row per method. The columns `method`, `label`, `cite`, `group` and `ours`
            have their meaning, a column `<dataset>/<key>` holds quoted scores, and any other is a fact to show.
        encoding : str, optional
            That of a text file. By default it is detected.

        Returns
        -------
        str
            What was read, and which rows and columns are not shown.

        Examples
        --------
        >>> _ = Path("methods.csv").write_text("method,venue,Meadow/s\\nEarlier,CVPR,.70\\nBorderPrior,,")
        >>> run.add_sheet("methods.csv").splitlines()[0]
        'Read 2 methods and 1 quoted score; facts: venue.'
        """
        file = workspace.absolute(path)
        return self._opened.add_sheet(read_small_file(file), file.name, encoding, file)

    def rename_attribute(self, name: str, new_name: str) -> None:
        """Give an attribute another name.

        Parameters
        ----------
        name, new_name : str
            One of `attributes`, and a name that no other has.

        Returns
        -------
        None

        Examples
        --------
        >>> _ = Path("hard.txt").write_text("meadow_01")
        >>> _ = run.add_attributes("hard.txt")
        >>> run.rename_attribute("hard", "occluded")
        >>> run.attributes
        ('occluded',)
        """
        self._opened.rename_attribute(name, new_name)

    def remove_attribute(self, name: str) -> None:
        """Remove an attribute from all datasets.

        Parameters
        ----------
        name : str
            One of `attributes`.

        Returns
        -------
        None

        Examples
        --------
        >>> _ = Path("hard.txt").write_text("meadow_01")
        >>> _ = run.add_attributes("hard.txt")
        >>> run.remove_attribute("hard")
        >>> run.attributes
        ()
        """
        self._opened.remove_attribute(name)
