"""Joins two new network namespaces by a link that delays every packet, the TCP handshake's too.

Usage: delayed-link.py DELAY_MS CLIENT_ADDRESS SERVER_ADDRESS. Prints the two namespaces' paths, for nsenter.
They have no names, so they vanish with their last process, and the machine's own network is never changed.
This is Python because Node cannot open a TUN device, and not tc's netem because some kernels lack that.
"""

import collections
import ctypes
import fcntl
import os
import select
import struct
import subprocess
import sys
import time

CLONE_NEWNET = 0x40000000
TUNSETIFF = 0x400454CA
IFF_TUN_NO_PI = 0x1001


def new_namespace(address, peer):
    if ctypes.CDLL(None).unshare(CLONE_NEWNET) != 0:
        sys.exit("cannot make a network namespace")
    tun = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tun, TUNSETIFF, struct.pack("16sH22x", b"delayed", IFF_TUN_NO_PI))
    subprocess.run(["ip", "address", "add", address, "peer", peer, "dev", "delayed"], check=True)
    subprocess.run(["ip", "link", "set", "delayed", "up"], check=True)
    namespace = os.open("/proc/self/ns/net", os.O_RDONLY)
    return tun, f"/proc/{os.getpid()}/fd/{namespace}"


delay_ms, client_address, server_address = sys.argv[1:]
client, client_path = new_namespace(client_address, server_address)
server, server_path = new_namespace(server_address, client_address)
print(client_path, server_path, flush=True)

in_flight = collections.deque()
while True:
    timeout = max(0, in_flight[0][0] - time.monotonic()) if in_flight else None
    for source in select.select([client, server], [], [], timeout)[0]:
        due = time.monotonic() + float(delay_ms) / 1000
        in_flight.append((due, server if source == client else client, os.read(source, 65536)))
    while in_flight and in_flight[0][0] <= time.monotonic():
        _, destination, packet = in_flight.popleft()
        os.write(destination, packet)
