from .pipeline import estimate as estimate
from .result import Analysis as Analysis
from .rules import RULES as RULES
