class ConfigError(ValueError):
    """A config field is unknown, is out of range or cannot be honoured."""


class ServerError(RuntimeError):
    """The server did not start, could not be reached or refused a request.

    `status` is the HTTP status and `code` the server's name for the error. Both are None if it gave no reply.
    """

    def __init__(self, message: str, status: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
