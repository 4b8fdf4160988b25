"""The three ranking methods, as pure functions of frames."""
