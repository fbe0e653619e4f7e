"""Gradients only: token ids and label positions come in, a model folder goes out."""
