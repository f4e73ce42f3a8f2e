"""Text that people write and read: delimited tables, and names made safe for each use."""
