"""Benchmarks of twinstep beside its peers. Run `python3 -m bench` from the project's root."""
