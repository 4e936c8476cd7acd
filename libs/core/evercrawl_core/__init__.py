"""What every service and library builds on."""
