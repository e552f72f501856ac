"""The debate: analysts that argue a dossier, and the gate that their words must pass."""
