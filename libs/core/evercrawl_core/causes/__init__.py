"""Why a URL or a run went wrong, and what to do about it, in the words that the console and the commands share."""
