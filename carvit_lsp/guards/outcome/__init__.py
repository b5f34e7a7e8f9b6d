"""Is the file whole, and the finding gone?"""
