"""Reading the files that users name."""

from pathlib import Path


def read_text(path: Path, max_bytes: int) -> str:
    """Raises ValueError with the cause."""
    try:
        if path.stat().st_size > max_bytes:
            raise ValueError(f"the file has more than {max_bytes:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ValueError(error.strerror) from None
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8 text") from None
    if not text.strip():
        raise ValueError("the file is empty")
    return text
