"""A Django app that adds our annotation page to Doccano. It runs in Doccano's own venv."""
