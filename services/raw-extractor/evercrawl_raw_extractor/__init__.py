"""What is this response, and where does it link?"""
