"""What can be settled only with all the files: dates, calendar, series and ledger."""
