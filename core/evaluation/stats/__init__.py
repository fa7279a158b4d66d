"""Pure statistics over arrays.

No result depends on the order of the rows or on the number of threads. Results for a
given seed are stable to the last bit, so take care when rearranging arithmetic here.
"""
