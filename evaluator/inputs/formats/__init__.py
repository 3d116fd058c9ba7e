"""From a file's bytes to the array or table that it stores."""
