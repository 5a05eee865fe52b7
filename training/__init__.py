"""Trains the reader of outcomes and fixes. Not part of the installed package."""
