"""Generates scenes with known alpha, and trains and exports automatte's networks."""
