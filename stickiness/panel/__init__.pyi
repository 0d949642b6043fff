from .accounts import ledger as ledger
from .accounts import reading as reading
from .calendars import Calendar as Calendar
from .calendars import calendar_of as calendar_of
from .sample import select_series as select_series
from .series import require as require
