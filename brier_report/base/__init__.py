"""What every room needs: errors, text, SQL, threads, scratch folders and the machine."""
