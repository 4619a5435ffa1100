"""Dense layers: their data, and each library's ways to compute them."""
