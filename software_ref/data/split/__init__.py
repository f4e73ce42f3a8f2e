"""The one split of rows and of recordings: who made each sound, and which are held out."""
