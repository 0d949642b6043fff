from .prices.read import read_prices as read_prices
from .sources import EXAMPLES as EXAMPLES
from .sources import input_files as input_files
