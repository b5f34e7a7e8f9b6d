import atexit

atexit.register(print, "audit log closed")
