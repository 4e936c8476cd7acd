"""Is this link valid, in scope, allowed and new?"""
