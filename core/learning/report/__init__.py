"""The review's report: what each scope may see of it, its text, its chart and its files."""
