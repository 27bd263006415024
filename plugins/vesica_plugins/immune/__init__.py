"""What the estimators of immune and stromal content share."""

ESTIMATORS = (
    "immune-ssgsea",
    "estimate",
    "mcp-counter",
    "quantiseq",
    "xcell",
    "ips",
    "cibersort",
    "epic",
    "timer",
)
