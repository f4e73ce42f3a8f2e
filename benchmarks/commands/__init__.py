"""Every command and its Python call, at a usual size and at ten times that."""
