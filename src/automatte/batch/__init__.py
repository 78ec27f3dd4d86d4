"""Cutting a whole folder of photos, in a way that survives bad files, dead workers and kills."""
