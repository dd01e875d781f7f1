from projects import sway  # noqa: F401
