"""Ways from genes to a module. Each is an `Encoding`."""
