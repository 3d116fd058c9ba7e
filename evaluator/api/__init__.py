"""The one way from options to a run. Programs, the commands and the dashboard all come through here."""

import lazy_loader

# The commands import this package before they know whether they will need its heavy libraries.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
