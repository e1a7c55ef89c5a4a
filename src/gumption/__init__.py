"""Commonsense knowledge bases from language models."""
