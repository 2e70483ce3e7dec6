import { CliError, Exit, type ExitCode, reasonOf, systemCode } from "../errors.ts";

/** A request that got no whole answer. If it was not `sent`, it surely had no effect. */
export class NetworkError extends CliError {
  constructor(
    readonly sent: boolean,
    ...rest: ConstructorParameters<typeof CliError>
  ) {
    super(...rest);
  }
}

const UNTRUSTED_ISSUER = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_UNTRUSTED/;

function trustFix(caFile: string | undefined): string {
  return caFile
    ? `check that ${caFile} has the root of this server's chain; if the server leaves out an intermediate certificate, add that to the file too`
    : "add --ca-file with that authority's root certificate, which `login` remembers; NODE_EXTRA_CA_CERTS works too";
}

/** An HTTP/2 server opens with a SETTINGS or GOAWAY frame, which the parser hands back with its error. */
function isHttp2Greeting(error: unknown): boolean {
  const data = error instanceof Error && "data" in error ? String(error.data) : "";
  return data.startsWith("\0\0") && (data[3] === "\x04" || data[3] === "\x07");
}

/** Names the cause of a socket, DNS, TLS or proxy failure. */
export function explainNetworkError(
  error: unknown,
  sent: boolean,
  url: URL,
  { proxy, caFile }: { proxy?: URL; caFile?: string },
): NetworkError {
  const code = systemCode(error) ?? "";
  const peer = proxy ? `the proxy ${proxy.host}` : url.host;
  const named = (exit: ExitCode, name: string, message: string, fix?: string): NetworkError =>
    new NetworkError(sent, exit, name, message, { fix });

  // A SOCKS proxy fails in ways that cannot be told apart, and most of them last.
  const isProxyFault = !sent && !/CERT|SELF_SIGNED|^ERR_(TLS|SSL)|^UNABLE_TO|^interrupted$/.test(code);
  if (proxy?.protocol.startsWith("socks") && isProxyFault) {
    const message = `cannot reach ${url.host} through the SOCKS proxy ${proxy.host}: ${reasonOf(error) || code}`;
    return named(Exit.failure, "proxy_error", message, "check HTTPS_PROXY, or set it to an http:// proxy");
  }
  if (error instanceof CliError) return named(error.exit, error.code, error.message, error.details.fix);
  if (code.endsWith("NO_APPLICATION_PROTOCOL") || isHttp2Greeting(error)) {
    const message = `${url.host} speaks only HTTP/2, and this tool speaks HTTP/1.1`;
    const fix = "allow HTTP/1.1 on that server, or on the proxy in front of it";
    return new NetworkError(false, Exit.failure, "protocol_error", message, { fix });
  }
  if (/Expected HTTP\//.test(reasonOf(error))) {
    return named(
      Exit.failure,
      "protocol_error",
      `${peer} does not speak HTTP; check the URL's scheme and port`,
    );
  }
  if (code === "ECONNREFUSED") {
    return named(Exit.temporary, "connection_refused", `${peer} refused the connection`);
  }
  if (code === "ENOTFOUND" || code === "EAI_AGAIN") {
    return named(Exit.temporary, "unknown_host", `cannot find the host of ${peer} (DNS look-up failed)`);
  }
  if (UNTRUSTED_ISSUER.test(code)) {
    const message = `the TLS certificate of ${url.host} comes from an authority that is not trusted here`;
    return named(Exit.failure, "tls_error", message, trustFix(caFile));
  }
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    const message = `the TLS certificate of ${url.host} is for another name: ${reasonOf(error)}`;
    return named(Exit.failure, "tls_error", message, "use a name from the certificate in the base URL");
  }
  if (code === "ERR_SSL_WRONG_VERSION_NUMBER" || code === "ERR_SSL_PACKET_LENGTH_TOO_LONG") {
    return named(Exit.failure, "tls_error", `${peer} does not speak TLS; check the URL's scheme and port`);
  }
  if (/CERT|^ERR_(TLS|SSL)/.test(code)) {
    // OpenSSL wraps its reason in numbers and the names of its source files.
    const reason = /SSL routines:[^:]*:([^:]+)/.exec(reasonOf(error))?.[1] ?? reasonOf(error);
    const failure = named(Exit.failure, "tls_error", `TLS with ${url.host} failed: ${reason}`);
    return Object.assign(failure, { cause: error });
  }
  // undici gives the status of a refused CONNECT only in its message.
  const refusal = proxy && code === "UND_ERR_ABORTED" && reasonOf(error).match(/\((\d{3})\)/)?.[1];
  if (refusal) {
    const why =
      refusal === "407" || refusal === "401"
        ? "wants a valid user name and password"
        : `would not connect to ${url.host}`;
    return named(
      refusal < "500" ? Exit.failure : Exit.temporary,
      "proxy_error",
      `${peer} ${why} (${refusal})`,
    );
  }
  if (code === "UND_ERR_PRX_CONN") {
    return named(Exit.temporary, "proxy_error", `${peer} closed the connection; is it an HTTP proxy?`);
  }
  const dropped = /ECONNRESET|EPIPE|UND_ERR_SOCKET|CONTENT_LENGTH_MISMATCH/.test(code);
  const message = dropped
    ? `${peer} closed the connection before its answer was complete`
    : `cannot talk to ${peer}: ${reasonOf(error) || code}`;
  return named(Exit.temporary, "network_error", message);
}
