"""Whether a subclass has changed the methods that a shortcut would skip."""

from collections.abc import Iterable


def has_gensims_methods(owner: object, names: Iterable[str]) -> bool:
    """Whether these methods of a class or an object are gensim's own, without a wrapper."""
    return all(
        str(getattr(method, "__module__", "")).startswith("gensim.models.")
        and not hasattr(method, "__wrapped__")
        for method in (getattr(owner, name) for name in names)
    )
