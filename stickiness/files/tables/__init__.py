"""Any table: `formats` opens it, `headers` finds its top, and `table` reads its `spellings`."""
