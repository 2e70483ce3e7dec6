// The baseline for `listen`: the same HMAC on a bare server, with no parsing, memory of ids or output.
import { createHmac, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";

const secret = process.env.PENTESTCTL_WEBHOOK_SECRET ?? "";
const server = createServer((request, response) => {
  const hmac = createHmac("sha256", secret).update(`${request.headers["x-service-timestamp"]}.`);
  request.on("data", (chunk) => hmac.update(chunk));
  request.on("end", () => {
    const [expected, received] = [
      Buffer.from(hmac.digest("hex")),
      Buffer.from(String(request.headers["x-service-signature"])),
    ];
    response.statusCode =
      expected.length === received.length && timingSafeEqual(expected, received) ? 200 : 401;
    response.end();
  });
});
server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(JSON.stringify({ url: `http://127.0.0.1:${port}` }));
});
process.on("SIGTERM", () => process.exit());
