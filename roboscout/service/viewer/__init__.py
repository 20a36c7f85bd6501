"""The live page and the match report. Both draw with the modules in `static`."""
