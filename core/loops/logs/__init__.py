"""The logs that other people's loops keep, with a row for each try.

They share no schema, so they are read by their content, in three steps:

1. `find` lists the files whose names suggest a log.
2. A reader in `formats` turns a file into segments: rows of named cells, with whatever
   the file states about its metric.
3. `interpret` works out which column holds the verdicts and which the metric, and how
   sure that is. It is the same for every format.
"""
