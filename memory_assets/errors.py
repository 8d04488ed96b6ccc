"""Failures that the owner can act on. Front ends print these; any other exception is a bug."""


class MemoryAssetsError(Exception):
    """A failure with a cause and, where there is one, a remedy."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy


class InvalidInputError(MemoryAssetsError):
    """An argument, setting or file that cannot be used as given."""


class NotFoundError(MemoryAssetsError):
    """An id, scope or path that does not exist."""


class ConflictError(MemoryAssetsError):
    """The request was made against a state that has since changed."""


class StoreError(MemoryAssetsError):
    """The home cannot be opened or written."""


class UnavailableError(MemoryAssetsError):
    """A model, service or optional package is out of reach. Trying again later may work."""


def is_interrupted_query(error: BaseException) -> bool:
    """Whether this is the error that DuckDB raises in place of Ctrl-C."""
    return isinstance(error, RuntimeError) and error.args == ("Query interrupted",)
