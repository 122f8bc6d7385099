"""Doccano's settings for a server that needs no worker and gives nothing away without a login."""

import hashlib
import os
from pathlib import Path

from config.settings.production import *  # noqa: F403
from config.settings.production import DATABASES, INSTALLED_APPS, MIDDLEWARE, REST_FRAMEWORK

HOME = Path(os.environ["DOCCANO_HOME"])
# Doccano would fall back on a published key.
SECRET_KEY = os.environ["SECRET_KEY"]
ALLOWED_HOSTS = os.environ.get("ALLOWED_HOSTS", "127.0.0.1,localhost").split(",")
INSTALLED_APPS = [*INSTALLED_APPS, "plug_in"]
ROOT_URLCONF = "plug_in.urls"
MIDDLEWARE = [*MIDDLEWARE, "plug_in.guards.ProjectGuard", "transfer_queue.take_turns"]
# The browsable API's forms list the examples and labels of every project.
REST_FRAMEWORK["DEFAULT_RENDERER_CLASSES"] = ["rest_framework.renderers.JSONRenderer"]
# Browsers share cookies between ports, so a workspace and its copy would log each other out.
SESSION_COOKIE_NAME = f"session-{hashlib.sha256(bytes(HOME)).hexdigest()[:8]}"

if "DATABASE_URL" not in os.environ:
    DATABASES["default"] |= {"NAME": str(HOME / "db.sqlite3"), "OPTIONS": {"timeout": 60}}

# Imports and exports run inside the request, and their status reads the stored result.
CELERY_TASK_ALWAYS_EAGER = True
CELERY_TASK_STORE_EAGER_RESULT = True
CELERY_BROKER_URL = "memory://"

MEDIA_ROOT = DJANGO_DRF_FILEPOND_FILE_STORE_PATH = str(HOME / "media")
DJANGO_DRF_FILEPOND_UPLOAD_TMP = str(HOME / "uploads")
DJANGO_DRF_FILEPOND_ALLOW_EXTERNAL_UPLOAD_DIR = True
# As shipped, anyone may upload.
DJANGO_DRF_FILEPOND_PERMISSION_CLASSES = {
    action: ["rest_framework.permissions.IsAdminUser"]
    for action in (
        *("POST_PROCESS", "PATCH_PATCH", "DELETE_REVERT"),
        *("GET_LOAD", "GET_RESTORE", "GET_FETCH"),
    )
}

# On a lone user's own machine, a link may carry her login.
LINKS_LOG_IN = "LINKS_LOG_IN" in os.environ
