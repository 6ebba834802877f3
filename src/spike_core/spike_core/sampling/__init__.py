"""Samples at any rate, laid on the encoder's tick grid."""
