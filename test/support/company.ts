import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { installed } from "./processes.ts";
import { closedPort } from "./servers.ts";
import { until } from "./world.ts";

const NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";

/** No proxy is used for a loopback address. This one is not known as such, and still reaches only this machine. */
export const FAR_HOST = "0.0.0.0";

/** A machine with a company's authority `ca`, its `server` and `client`, and a `stranger` who signed for itself. */
export async function inCompany(options) {
  const world = await installed(options);
  world.openssl = (line) => execFileSync("openssl", line.split(" "), { cwd: world.folder, stdio: "pipe" });
  world.certify = (name, more = "") =>
    world.openssl(
      `req -x509 ${NEW_KEY} -days 2 -keyout ${name}.key -out ${name}.pem -subj /CN=${name} ${more}`.trim(),
    );
  const signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE";
  world.certify("ca");
  world.certify("stranger");
  world.certify("client", signed);
  world.certify("server", `${signed} -addext subjectAltName=IP:127.0.0.1,IP:${FAR_HOST}`);
  world.text = (name) => readFileSync(world.file(name), "utf8");
  world.tlsFlags = `--ca-file ${world.file("ca.pem")} --client-cert ${world.file("client.pem")} --client-key ${world.file("client.key")}`;
  return world;
}

/** Starts a server on a free port, and returns that once it listens. */
export async function startOnPort(world, lineFor) {
  const port = await closedPort();
  const server = world.spawn(`exec ${lineFor(port)}`);
  const isListening = () =>
    new Promise((resolve) => {
      const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", () =>
        resolve(false),
      );
    });
  await until(isListening).catch(() => {
    throw new Error(`${lineFor(port)} does not listen: ${server.stderr}`);
  });
  return port;
}

/** nginx in front of the sandbox. It compresses, and tells the wiretap who the client is. */
export function startNginx(world, { verify = "on", protocol = "TLSv1.3" } = {}) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (use) => `${use}_temp_path ${use};`,
  );
  const config = (port) => `
    daemon off; master_process off; pid nginx-${port}.pid; events {}
    http {
      ${temporary.join(" ")} access_log off;
      gzip on; gzip_types application/json; gzip_proxied any;
      server {
        listen 127.0.0.1:${port} ssl;
        ssl_protocols ${protocol};
        ssl_certificate server.pem; ssl_certificate_key server.key;
        ssl_client_certificate ca.pem; ssl_verify_client ${verify};
        location / { proxy_pass ${world.url}; proxy_set_header X-Client $ssl_client_s_dn; }
      }
    }`;
  return startOnPort(
    world,
    (port) => `nginx -e stderr -p . -c ${world.file(`nginx-${port}.conf`, config(port))}`,
  );
}

/** tinyproxy, for the user `me` with the password `MARKER`. It leads only to `target`, and logs to proxy.log. */
export function startTinyproxy(world, target) {
  const config = (port) =>
    `Port ${port}\nListen 127.0.0.1\nTimeout 60\nBasicAuth me MARKER\nConnectPort ${target}\n`;
  return startOnPort(world, (port) => `tinyproxy -d -c ${world.file("proxy.conf", config(port))} >proxy.log`);
}
