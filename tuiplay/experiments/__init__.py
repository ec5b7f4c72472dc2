"""Many runs: plans, statistics, the book's figures, and export."""

FIGURES = (
    "example-6.5",
    "example-6.6",
    "figure-6.3",
    "figure-6.5",
    "figure-8.2",
    "figure-8.4",
    "figure-8.5",
)
KEEP = ("runs", "curves", "summary")
