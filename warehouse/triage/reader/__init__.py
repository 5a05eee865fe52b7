"""The learned reader: small models that run on numpy, and their weights. training/ makes the weights."""
