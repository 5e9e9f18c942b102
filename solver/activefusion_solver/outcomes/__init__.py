"""What a strategy leads to: totals by criterion, cost-effectiveness, and the risk profile."""
