"""The exception for invalid user input, and the one-line form of any exception."""

ERROR_PREFIX = "dayweave: "


class UserError(ValueError):
    """Invalid input. The message is one line that names the file or setting, cause and remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(escape_unprintable(message))  # it may quote text with line breaks


def escape_unprintable(text: str) -> str:
    """Escape control characters, so that `text` from a user's file cannot control the terminal."""
    return "".join(
        character if character.isprintable() else ascii(character)[1:-1] for character in text
    )


def format_error(error: BaseException, context: str = "") -> str:
    """Return one line for `error`. `context` introduces an error that the user did not cause."""
    if isinstance(error, UserError):
        message = str(error)
    elif isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        first_line = str(error).partition("\n")[0]
        message = f"{context} ({type(error).__name__}: {first_line})"
    return ERROR_PREFIX + escape_unprintable(message)
