"""Small changes to valid inputs."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

CORPORA = Path(__file__).resolve().parents[2] / "corpora"
MAIL = [path.read_bytes() for path in sorted((CORPORA / "mail/new").iterdir())]
_ANYWHERE = [b"\n", b"\r\n", b"\r", b" ", b"\t", b"\0", b"\xff", b"\xef\xbb\xbf", "é東\xa0".encode()]


def mutated(random: Random, data: bytes, words: Sequence[bytes]) -> bytes:
    """`words` mean something to the parser."""
    for _ in range(random.choice([1, 1, 2, 3, 8])):
        start = random.randint(0, min(len(data), random.choice([100, 1000, len(data)])))
        if random.random() < 0.3:
            start = data.rfind(b"\n", 0, start) + 1
        end = start + random.choice([0, 0, 0, 1, 1, 2, 8, 40, 40, len(data)])
        source = random.randint(0, len(data))
        new = random.choice(
            [
                b"",
                random.randbytes(1),
                random.choice(_ANYWHERE),
                random.choice(words),
                random.choice(words),
                random.choice(words) * random.choice([2, 3, 70, 1100]),
                data[source : source + random.randint(1, 40)],
            ]
        )
        data = data[:start] + new + data[end:]
    return data
