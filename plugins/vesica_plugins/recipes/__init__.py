"""What the studies share: their steps, their claims, and the honest figure."""
