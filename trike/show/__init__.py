"""`trike show`: the structure of any Netlist, as tables, pictures and graph files."""
