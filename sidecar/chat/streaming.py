"""An answer as it is streamed to a caller that cannot take back what it has shown."""

from collections.abc import Callable


class SentText:
    """`text` is exactly what `on_text` was given, so that the receipt's places fit it."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.text = ""
        self._on_text = on_text
        self._space = ""  # Held back, since a stored answer does not end in any.

    def add(self, piece: str) -> None:
        piece = self._space + piece if self.text else piece.lstrip()
        words = piece.rstrip()
        self._space = piece[len(words) :]
        if words:
            self.text += words
            self._on_text(words)

    def start_again(self) -> None:
        """The start has turned out to be thinking. It has been sent, so the answer follows it."""
        self._space = "\n\n"
