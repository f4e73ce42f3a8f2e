"""Running long work: compiled kernels, threads, progress, and the machine under them."""
