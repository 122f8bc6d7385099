"""How alike two words, phrases or sentences are."""
