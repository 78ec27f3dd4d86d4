"""Pages to look at: the report on one cut, and a batch's contact sheet."""
