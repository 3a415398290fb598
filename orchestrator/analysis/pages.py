"""HTML from the templates. Whatever is put into one is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from orchestrator.analysis import wording

_TEMPLATES = Environment(
    loader=PackageLoader("orchestrator.analysis"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["wording"] = wording
_TEMPLATES.filters.update(
    printable=wording.printable, percent=wording.percent, counted=wording.counted
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
