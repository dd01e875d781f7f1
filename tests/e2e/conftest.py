from browser import browser, open_page  # noqa: F401
from caps import cap  # noqa: F401
from packed import recorded  # noqa: F401
from projects import registry, sway  # noqa: F401
from replay_fixtures import node  # noqa: F401
from session_fixtures import editor, orders  # noqa: F401
