"""The checks behind `webwell doctor`."""
