"""Regular prices and sales: the published filters, a joint model, and facts about changes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
