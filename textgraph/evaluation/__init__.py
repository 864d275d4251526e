"""Metrics, splits and calibration."""
