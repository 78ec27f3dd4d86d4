"""The stages of the pipeline. Each takes the `Job` and the last `Estimate`, and gives the next."""
