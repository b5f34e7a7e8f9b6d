"""Is the patch narrow?"""
