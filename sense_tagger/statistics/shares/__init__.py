"""From labels and predictions to shares with intervals. Nothing here reads a workspace."""
