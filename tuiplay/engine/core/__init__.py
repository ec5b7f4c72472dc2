"""The one loop, and how what a rule declares becomes the state that it runs on."""
