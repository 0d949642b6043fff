from .facts import sale_facts as sale_facts
from .facts import sales_over_time as sales_over_time
from .paid import paid_and_posted as paid_and_posted
from .quantities import demand as demand
