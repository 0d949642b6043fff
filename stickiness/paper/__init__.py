"""What only this paper's chapters need: examples, scoreboards and quoted figures."""
