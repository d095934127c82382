"""A UDP relay between one client and a test's own server on loopback, which captures every datagram."""

import contextlib
import select
import socket
import threading


def loopback_socket():
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", 0))
    return opened


def endpoint(address):
    host, port = address.split(":")
    return host, int(port)


class Relay:
    def __init__(self, front, back, server):
        self.front, self.back, self.server = front, back, server
        self.address = "127.0.0.1:%d" % front.getsockname()[1]
        self.to_server, self.to_client = [], []
        self.passes_replies = True
        self.client = None
        self.stopping = threading.Event()

    def run(self):
        while not self.stopping.is_set():
            for ready in select.select([self.front, self.back], [], [], 0.05)[0]:
                datagram, sender = ready.recvfrom(2048)
                if ready is self.front:
                    self.client = sender
                    self.back.sendto(datagram, self.server)
                    self.to_server.append(datagram)
                elif self.passes_replies:
                    self.front.sendto(datagram, self.client)
                    self.to_client.append(datagram)


@contextlib.contextmanager
def start_relay(address):
    with loopback_socket() as front, loopback_socket() as back:
        relay = Relay(front, back, endpoint(address))
        thread = threading.Thread(target=relay.run)
        thread.start()
        try:
            yield relay
        finally:
            relay.stopping.set()
            thread.join()
