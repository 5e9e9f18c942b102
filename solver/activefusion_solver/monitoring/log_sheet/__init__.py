"""Reading a spreadsheet log: its times as steps, and its cells as readings and actions."""
