"""Someone else's Doccano, run by its own Python: `stock_doccano.py FOLDER PORT PASSWORD FRONT_END`.

Its settings are as shipped, except that it needs no worker and keeps its files in FOLDER.
The wheel of 1.8.5 has no front end, so FRONT_END names another release's.
"""

import os
import sys
import sysconfig
from pathlib import Path

import django
from django.contrib.auth import get_user_model
from django.core.management import call_command
from waitress import serve

folder, port, password, front_end = sys.argv[1:]
sys.path.insert(0, str(Path(sysconfig.get_path("purelib")) / "backend"))
os.environ |= {
    "DJANGO_SETTINGS_MODULE": "config.settings.production",
    "DATABASE_URL": f"sqlite:///{folder}/db.sqlite3",
    "MEDIA_ROOT": f"{folder}/media",
    "DEBUG": "False",
}
from config.settings import production  # noqa: E402

production.CELERY_TASK_ALWAYS_EAGER = production.CELERY_TASK_STORE_EAGER_RESULT = True
production.TEMPLATES[0]["DIRS"] = [f"{front_end}/client/dist"]
production.STATIC_ROOT = f"{front_end}/staticfiles"
django.setup()
call_command("migrate", verbosity=0, skip_checks=True)
call_command("create_roles", verbosity=0, skip_checks=True)
get_user_model().objects.create_superuser("admin", password=password)

from config.wsgi import application  # noqa: E402

serve(application, listen=f"127.0.0.1:{port}")
