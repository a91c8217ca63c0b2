"""All that touches numba or llvmlite: kernels, the compile cache, the layout of records, intrinsics and masks."""
