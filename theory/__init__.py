"""What is claimed, and how a claim is tried. Nothing here prints."""
