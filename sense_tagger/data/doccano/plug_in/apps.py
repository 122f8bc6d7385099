from django.apps import AppConfig


class PlugIn(AppConfig):
    name = "plug_in"
    label = "sense_tagger"

    def ready(self) -> None:
        # Models cannot be imported before the apps are ready.
        from plug_in.guards import guard_writing

        guard_writing()
