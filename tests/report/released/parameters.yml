# `stickiness parameters` lists what can be set here. The command line overrules this file.

data: orange-juice  # or your own price files, as in [prices/*.csv]
edition: standard   # brief has only the results on your data
