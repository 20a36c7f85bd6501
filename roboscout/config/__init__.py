"""Settings, profiles and behavior files: their schemas and how they are read."""
