"""papermill and its kernels. Nothing heavy is imported until a kernel has been started."""
