"""Chatterji's thesis as written, and the changes under which its biasing by context works."""
