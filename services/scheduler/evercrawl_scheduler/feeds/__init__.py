"""How a run lets a catalogue feed stand in for its shop's pages."""
