"""The fault rig: breaks every part of a cluster under load, and checks that nothing is lost."""
