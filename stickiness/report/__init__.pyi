from . import show as show
from .prose import compare as compare
from .prose import count as count
from .prose import listing as listing
from .prose import literal as literal
from .prose import number as number
from .prose import sampled as sampled
from .prose import so_many as so_many
