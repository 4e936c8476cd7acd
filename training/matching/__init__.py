"""Fits the two models of product matching."""
