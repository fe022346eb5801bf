"""Spends its time in Python's extension modules, the libraries behind them, and a callback through libffi."""

import ctypes
import hashlib
import json
import lzma
import sqlite3

rows = [{"number": i, "text": str(i)} for i in range(50_000)]
text = json.dumps(rows).encode()
lzma.compress(text[:300_000])
hashlib.pbkdf2_hmac("sha512", text[:10], b"salt", 200_000)

database = sqlite3.connect(":memory:")
database.execute("create table rows(number, text)")
database.executemany("insert into rows values(:number, :text)", rows)

pointer = ctypes.POINTER(ctypes.c_int)
numbers = (ctypes.c_int * 20_000)(*range(20_000, 0, -1))
order = ctypes.CFUNCTYPE(ctypes.c_int, pointer, pointer)(lambda one, other: one[0] - other[0])
ctypes.CDLL(None).qsort(numbers, len(numbers), ctypes.sizeof(ctypes.c_int), order)
