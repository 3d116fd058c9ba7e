"""Maskboard's evaluator. The names in `__init__.pyi` are public; everything else is private."""

import lazy_loader

# Names load on first use, so that `maskboard --help` stays quick and a training loop that needs
# one meter does not load pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
