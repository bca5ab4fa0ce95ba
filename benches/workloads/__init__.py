"""The problems that benches/speed times, written for triplecheck and for its peers."""
