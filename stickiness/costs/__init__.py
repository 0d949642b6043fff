"""How costs and prices predict each other, and how a change in cost reaches the price."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
