"""Reading a data set from its files."""
