from . import clusters as clusters
from . import costs as costs
from . import indices as indices
from .indices import price_index as price_index
