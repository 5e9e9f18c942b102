"""Reading a spreadsheet against a model: columns as nodes, and their values as states."""
