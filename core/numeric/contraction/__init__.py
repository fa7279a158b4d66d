"""Finding fused multiply-add instructions in compiled code. The scan is the evidence, not a declared policy."""
