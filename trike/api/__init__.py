"""What `import trike` offers. Users take these names from `trike` itself."""
