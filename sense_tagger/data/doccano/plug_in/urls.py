from config.urls import urlpatterns as stock_patterns
from django.urls import include, path, re_path
from users.views import Users

from plug_in import answering, publishing, reading, shell
from plug_in.guards import ManagesPeople

_of_project = [
    path("state", reading.project_state),
    path("passages", reading.passages),
    path("surroundings/<int:example_id>", reading.surroundings),
    path("publish/page", publishing.PageView.as_view()),
    path("publish/passages", publishing.PassagesView.as_view()),
    path("publish/outlook", publishing.OutlookView.as_view()),
    path("withdraw", publishing.WithdrawalView.as_view()),
]

urlpatterns = [
    path("v1/sense-tagger/projects", reading.own_projects),
    path("v1/sense-tagger/projects/<int:project_id>/", include(_of_project)),
    path("v1/sense-tagger/changes", answering.store_changes),
    path("v1/sense-tagger/watch", publishing.WatchView.as_view()),
    path("v1/me", publishing.MeView.as_view()),
    path("v1/users", Users.as_view(permission_classes=[ManagesPeople])),
    path("sense-tagger/<str:path>", shell.static_file),
    path("projects/<int:project_id>/intent-detection-and-slot-filling", shell.stock_page),
    # Doccano's last pattern gives its front end for every other path.
    *stock_patterns[:-1],
    re_path("", shell.front_end),
]
