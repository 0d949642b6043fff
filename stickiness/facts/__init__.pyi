from . import money as money
from . import reference as reference
from .describe import draw_series as draw_series
from .describe import series_summary as series_summary
