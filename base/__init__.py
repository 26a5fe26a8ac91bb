"""What several folders need and none owns: errors, the file reader, kernels, processes."""
