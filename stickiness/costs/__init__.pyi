from .passing import lasting_pass_through as lasting_pass_through
from .passing import pass_through as pass_through
from .passing import split_pass_through as split_pass_through
from .ridge import lagged_ridge as lagged_ridge
