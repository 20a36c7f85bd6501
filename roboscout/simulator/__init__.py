"""A soccer simulator and the learning that trains its players."""
