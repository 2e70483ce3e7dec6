// Passes TCP on to a port of this machine, and delays each direction. Its own TCP handshake is not delayed.
import { connect, createServer } from "node:net";

const [port = 0, delayMs = 0] = process.argv.slice(2).map(Number);

/** @type {(from: import("node:net").Socket, to: import("node:net").Socket) => void} */
function pass(from, to) {
  from.setNoDelay().on("error", () => to.destroy());
  from.on("data", (chunk) => setTimeout(() => to.write(chunk), delayMs));
  from.on("end", () => setTimeout(() => to.end(), delayMs));
}

const server = createServer({ allowHalfOpen: true }, (client) => {
  const upstream = connect({ port, host: "127.0.0.1", allowHalfOpen: true });
  pass(client, upstream);
  pass(upstream, client);
});
server.listen(0, "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(JSON.stringify({ url: `https://127.0.0.1:${address.port}` }));
});
