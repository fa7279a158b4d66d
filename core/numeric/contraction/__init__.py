"""Finding fused multiply-add instructions in compiled code.

A compiler may *contract* `a * b + c` into one instruction that rounds once instead of
twice, which changes the last bits of a result. Build flags only say what was intended,
so the scan disassembles the files themselves.
"""
