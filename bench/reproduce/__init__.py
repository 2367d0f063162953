"""The experiments of the SBELM and parsimonious RELM papers."""
