"""Models over time: filtering a log, live runs, and comparing strategies by simulation."""
