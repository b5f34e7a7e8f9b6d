"""What a value is certain to be, as far as its own module shows."""
