"""A package, so that its tests can share a browser that closes before async tests start."""
