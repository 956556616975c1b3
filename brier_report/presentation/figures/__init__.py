"""Chart data to matplotlib figures, in one house style."""
