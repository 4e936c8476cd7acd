"""What is on offer here?"""
