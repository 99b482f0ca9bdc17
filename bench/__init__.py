"""Benchmarks of osmdex against its peers; bench/run starts them."""
