"""From a name to its note, and from the notes to the morning note. `cover` gives the order."""
