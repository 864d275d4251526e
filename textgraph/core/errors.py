"""The errors that users are meant to see. Each says what was wrong, where, and what to do, in one line."""


class TextgraphError(ValueError):
    """The base of every error that textgraph raises on purpose."""


class InputError(TextgraphError):
    """The data or a setting cannot be used."""


class DivergenceError(TextgraphError):
    """Training moved away from a solution instead of toward one."""


class NotFittedError(TextgraphError, AttributeError):
    """An estimator was used before `fit`."""


class ConvergenceWarning(UserWarning):
    """A solver reached its iteration limit before its tolerance."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def require_sound(condition: object) -> None:
    """For parts of a loaded model that must fit together, before memory is sized or a kernel run by them."""
    require(condition, "the model is damaged; copy or train it again")


def require_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    require(value in choices, f"{name} is {value!r}; it must be one of {', '.join(map(str, choices))}")


def require_positive(**settings: float) -> None:
    for name, value in settings.items():
        require(0 < value < float("inf"), f"{name} is {value}; it must be above 0")


def require_not_negative(**settings: float) -> None:
    for name, value in settings.items():
        require(value >= 0, f"{name} is {value}; it must be 0 or more")


def explanation(error: Exception) -> str:
    """One line for the user."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "there is not enough memory for this input with these settings"
    return str(error) if isinstance(error, TextgraphError | OSError) else f"{type(error).__name__}: {error}"
