from .options import RULES as RULES
from .pipeline import estimate as estimate
from .result import Analysis as Analysis
