"""The report: a small site that opens from disk, with an overview and a page for each analysis."""
