"""The kubelet expands `$(NAME)`, and turns `$$` into `$`, in a container's command, arguments and variables."""


def literal(text: str) -> str:
    """What to write there for the container to get this very text."""
    return text.replace("$", "$$")
