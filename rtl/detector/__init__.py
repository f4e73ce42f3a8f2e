"""The stages of a detector after its front end: scores, and events from them."""
