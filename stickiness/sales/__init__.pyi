from .facts import sale_facts as sale_facts
from .paid import paid_and_posted as paid_and_posted
from .quantities import demand as demand
