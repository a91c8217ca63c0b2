"""Configs, the parallel runner, statistics, the studies and the run folder."""
