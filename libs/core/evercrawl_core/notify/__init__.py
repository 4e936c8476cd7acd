"""What a notification rule may say. The command, the API and the notifier all check it here."""
