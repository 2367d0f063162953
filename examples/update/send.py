"""python3 send.py FILE... > PORT writes each file as a frame of SLIP (RFC 1055)."""

import sys
from pathlib import Path

for name in sys.argv[1:]:
    escaped = Path(name).read_bytes().replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc")
    sys.stdout.buffer.write(escaped + b"\xc0")
