"""Senses from their meanings: the general model, fitting it to a corpus, and WordNet."""
