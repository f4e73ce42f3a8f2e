"""The page's templates. Every value that is not already markup is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from software_ref.text.names import visible


def _shown(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_ENVIRONMENT = Environment(
    loader=PackageLoader("hwsim.report"),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters["kind"] = lambda block: type(block).__name__


def markup(template: str, **values: object) -> Markup:
    """A template of the page, filled in with its values escaped."""
    return Markup(_ENVIRONMENT.get_template(template).render(values))
