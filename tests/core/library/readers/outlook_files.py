"""Writes small Outlook messages, in the compound file format that they are saved in."""

import struct

END, FREE, SECTOR, SMALL_SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 512, 64


def properties(values, offset=8):
    """Returns the streams of a message, recipient or attachment with these properties."""
    streams, table = {}, bytes(offset)
    for key, value in values.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 0x0040 if value > 2**32 else 0x0003, key, 6, value)
            continue
        kind, data = (0x001F, value.encode("utf-16-le")) if isinstance(value, str) else (258, value)
        table += struct.pack("<HHIQ", kind, key, 6, len(data))
        streams[f"__substg1.0_{key:04X}{kind:04X}"] = data
    return streams | {"__properties_version1.0": table}


def compound(tree):
    """Packs nested dictionaries of streams, each of under 4096 bytes, into a compound file."""
    entries, small, small_table = [], bytearray(), []

    def add(name, node, has_next):
        entry = {"name": name, "kind": 1, "next": FREE, "child": FREE, "start": END, "size": 0}
        entries.append(entry)
        if isinstance(node, dict):
            entry["child"] = len(entries)
            for count, (key, value) in enumerate(node.items(), 1):
                add(key, value, count < len(node))
        else:
            entry |= {"kind": 2, "start": len(small_table), "size": len(node)}
            small.extend(_padded(node, SMALL_SECTOR))
            small_table.extend([*range(len(small_table) + 1, len(small) // SMALL_SECTOR), END])
        if has_next:
            entry["next"] = len(entries)

    add("Root Entry", tree, has_next=False)
    entries[0] |= {"kind": 5, "start": 1, "size": len(small)}
    table, starts, body = [0xFFFFFFFD], [], b""
    for part in (bytes(small), _numbers(small_table), b"".join(map(_entry, entries))):
        starts.append(len(table))
        body += _padded(part, SECTOR)
        table += [*range(len(table) + 1, len(body) // SECTOR + 1), END]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x9I", 62, 3, 0xFFFE, 9, 6, 0, 1, starts[2], 0, 4096, starts[1],
        starts[2] - starts[1], END, 0,
    )  # fmt: skip
    return header + _numbers([0] + [FREE] * 108) + _numbers(table).ljust(SECTOR, b"\xff") + body


def _entry(entry):
    name = f"{entry['name']}\0".encode("utf-16-le")
    links = FREE, entry["next"], entry["child"]
    place = entry["start"], entry["size"]
    return struct.pack("<64sHBB3I36xIQ", name, len(name), entry["kind"], 1, *links, *place)


def _numbers(values):
    return struct.pack(f"<{len(values)}I", *values)


def _padded(data, size):
    return data + bytes(-len(data) % size)
